ptxforge_add_sources(ptxforge_passes
  BoundThreadIndices.cpp
  FindConstants.cpp
  MarkGlobalPointers.cpp
  ParamOrigin.cpp
  PlaceMatrices.cpp
  ReadParamsInPlace.cpp
  RestrictPointers.cpp)
