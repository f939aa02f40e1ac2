ptxforge_add_library(ptxforge_target
  Gpu.cpp
  PtxStack.cpp
  PtxText.cpp
  Signature.cpp
  Target.cpp)
target_link_libraries(ptxforge_target PUBLIC ptxforge_support
  LLVMNVPTXCodeGen LLVMNVPTXDesc LLVMNVPTXInfo LLVMBitReader LLVMBitWriter
  LLVMObject)

add_subdirectory(toolkit)
add_subdirectory(backend)
