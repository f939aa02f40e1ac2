ptxforge_add_sources(ptxforge_passes
  FlattenSwitches.cpp
  GuardCostly.cpp
  MergeConditions.cpp
  RejoinThreads.cpp
  Speculation.cpp)
