ptxforge_add_sources(ptxforge_linker
  Builtins.cpp
  Importer.cpp
  Runtime.cpp
  SymbolTable.cpp
  TargetClaims.cpp
  WhyLive.cpp)
