# What needs nothing of LLVM's IR, and so suits ptxrun.
ptxforge_add_library(ptxforge_ptx
  Gpu.cpp
  PtxParts.cpp
  PtxStack.cpp
  PtxText.cpp)
target_link_libraries(ptxforge_ptx PUBLIC ptxforge_support)

ptxforge_add_library(ptxforge_target
  Signature.cpp
  Target.cpp)
target_link_libraries(ptxforge_target PUBLIC ptxforge_ptx
  LLVMNVPTXCodeGen LLVMNVPTXDesc LLVMNVPTXInfo LLVMBitReader LLVMBitWriter
  LLVMObject)

add_subdirectory(toolkit)
add_subdirectory(backend)
