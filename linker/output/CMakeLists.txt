ptxforge_add_sources(ptxforge_linker
  Manifest.cpp
  Outputs.cpp)
