ptxforge_add_sources(ptxforge_linker
  DependencyFile.cpp
  Manifest.cpp
  Outputs.cpp
  Report.cpp)
