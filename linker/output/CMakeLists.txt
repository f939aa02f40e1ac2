ptxforge_add_sources(ptxforge_linker
  CHeader.cpp
  DependencyFile.cpp
  Interface.cpp
  Manifest.cpp
  Outputs.cpp
  Report.cpp
  RustLaunchers.cpp)
