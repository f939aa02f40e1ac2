ptxforge_add_sources(ptxcc
  Cargo.cpp
  Rustc.cpp
  RustFrontend.cpp
  RustModules.cpp
  RustToolchain.cpp)
