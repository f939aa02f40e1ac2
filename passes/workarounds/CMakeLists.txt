ptxforge_add_sources(ptxforge_passes
  KeepComparisons.cpp
  LowerOperations.cpp)
