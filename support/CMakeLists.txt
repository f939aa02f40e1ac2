ptxforge_add_library(ptxforge_support
  Activity.cpp
  Cache.cpp
  Checksums.cpp
  Demangle.cpp
  Diagnostics.cpp
  Files.cpp
  Process.cpp
  PruneCache.cpp)
target_link_libraries(ptxforge_support PUBLIC LLVMSupport)
