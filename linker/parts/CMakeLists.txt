ptxforge_add_sources(ptxforge_linker
  BackendErrors.cpp
  Fingerprint.cpp
  Finish.cpp
  MergePtx.cpp
  Parallel.cpp
  Partition.cpp
  Split.cpp)
