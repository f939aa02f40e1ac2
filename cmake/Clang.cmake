# Finds Clang's static libraries and its own headers. Clang's CMake package is
# of no use here: as distributions build it, it links the shared LLVM.

set(remedy "install Clang's development files (on Debian, libclang-\
${LLVM_VERSION_MAJOR}-dev), or configure with -DPTXFORGE_PTXCC=OFF")

add_library(ptxforge_clang INTERFACE)
# Users come before what they use.
foreach(name CodeGen Driver Frontend Options Parse Serialization Sema APINotes
    Edit AnalysisLifetimeSafety Analysis ASTMatchers AST Support Lex Basic)
  set(library ${LLVM_LIBRARY_DIR}/libclang${name}.a)
  if(NOT EXISTS ${library})
    message(FATAL_ERROR "ptxcc needs ${library}: ${remedy}")
  endif()
  target_link_libraries(ptxforge_clang INTERFACE ${library})
endforeach()
target_link_libraries(ptxforge_clang INTERFACE
  LLVMCoverage LLVMFrontendDriver LLVMFrontendHLSL LLVMFrontendOpenMP LLVMLTO
  LLVMOption LLVMPasses LLVMPlugins LLVMWindowsDriver)

find_path(PTXFORGE_CLANG_RESOURCES include/__clang_cuda_runtime_wrapper.h
  HINTS ${LLVM_LIBRARY_DIR} ${LLVM_INSTALL_PREFIX}/lib
  PATH_SUFFIXES clang/${LLVM_VERSION_MAJOR} NO_DEFAULT_PATH)
if(NOT PTXFORGE_CLANG_RESOURCES)
  message(FATAL_ERROR "ptxcc needs Clang's built-in headers: ${remedy}")
endif()

# LLVM would take the dependency of LTO on Polly from here.
set_property(TARGET LLVMExtensions PROPERTY INTERFACE_LINK_LIBRARIES LLVMSupport)
