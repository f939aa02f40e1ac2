ptxforge_add_sources(ptxforge_passes
  KeepComparisons.cpp
  OddFunnelShifts.cpp
  OddVectorCasts.cpp
  OwnSign.cpp
  PrivateResults.cpp
  VariadicReads.cpp
  VectorAtomicLoads.cpp)
