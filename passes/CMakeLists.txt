ptxforge_add_library(ptxforge_passes)
target_link_libraries(ptxforge_passes PUBLIC
  ptxforge_target LLVMInstCombine LLVMScalarOpts LLVMipo)

foreach(family utils prepare std messages legalize atomics workarounds diagnose kernel
    bounds loops branches memory pipeline)
  add_subdirectory(${family})
endforeach()
