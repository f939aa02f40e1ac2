ptxforge_add_library(ptxforge_linker Link.cpp)
target_link_libraries(ptxforge_linker PUBLIC
  ptxforge_passes LLVMAsmParser LLVMLinker LLVMObject)

foreach(folder input resolve parts output)
  add_subdirectory(${folder})
endforeach()
