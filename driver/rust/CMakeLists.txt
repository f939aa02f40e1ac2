ptxforge_add_sources(ptxcc
  RustFrontend.cpp
  RustModules.cpp
  RustToolchain.cpp)
