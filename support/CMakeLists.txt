ptxforge_add_library(ptxforge_support
  Activity.cpp
  BuildId.cpp
  Cache.cpp
  Checksums.cpp
  Demangle.cpp
  Diagnostics.cpp
  Files.cpp
  LinkCache.cpp
  Process.cpp
  Progress.cpp
  PruneCache.cpp
  Ticks.cpp)
target_link_libraries(ptxforge_support PUBLIC LLVMSupport)
