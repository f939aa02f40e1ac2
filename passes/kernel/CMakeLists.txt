ptxforge_add_sources(ptxforge_passes
  BoundThreadIndices.cpp
  MarkGlobalPointers.cpp
  ParamOrigin.cpp
  ReadParamsInPlace.cpp
  RestrictPointers.cpp)
