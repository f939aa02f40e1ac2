ptxforge_add_sources(ptxforge_linker
  BackendErrors.cpp
  MergePtx.cpp
  Parallel.cpp
  Partition.cpp)
