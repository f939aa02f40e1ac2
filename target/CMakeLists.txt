ptxforge_add_library(ptxforge_target
  Activity.cpp
  Assemble.cpp
  Diagnostics.cpp
  Files.cpp
  Gpu.cpp
  Machine.cpp
  Occupancy.cpp
  Probe.cpp
  Process.cpp
  PtxText.cpp
  Target.cpp
  Toolkit.cpp)
target_link_libraries(ptxforge_target PUBLIC 
  LLVMNVPTXCodeGen LLVMNVPTXDesc LLVMNVPTXInfo LLVMBitReader LLVMBitWriter)
