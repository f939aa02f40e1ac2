# Finds Clang's static libraries and its own headers. Clang's CMake package is
# of no use here: as distributions build it, it links the shared LLVM.

set(remedy "install Clang's development files (on Debian, libclang-\
${LLVM_VERSION_MAJOR}-dev), or configure with -DPTXFORGE_PTXCC=OFF")

set(clang_libraries Analysis AnalysisLifetimeSafety APINotes AST ASTMatchers
  Basic CodeGen Driver Edit Frontend Lex Options Parse Sema Serialization Support)
set(llvm_libraries LLVMCoverage LLVMFrontendDriver LLVMFrontendHLSL
  LLVMFrontendOpenMP LLVMLTO LLVMOption LLVMPasses LLVMPlugins LLVMWindowsDriver)
if(LLVM_VERSION_MAJOR GREATER 22)
  list(APPEND clang_libraries DependencyScanning UnifiedSymbolResolution
    ScalableStaticAnalysisAnalyses ScalableStaticAnalysisCore
    ScalableStaticAnalysisFrontend ScalableStaticAnalysisSourceTransformation)
  list(APPEND llvm_libraries LLVMABI)
endif()
list(TRANSFORM clang_libraries REPLACE ".+" "${LLVM_LIBRARY_DIR}/libclang\\0.a")
foreach(library IN LISTS clang_libraries)
  if(NOT EXISTS ${library})
    message(FATAL_ERROR "ptxcc needs ${library}: ${remedy}")
  endif()
endforeach()

add_library(ptxforge_clang INTERFACE)
list(JOIN clang_libraries "," clang_libraries)
target_link_libraries(ptxforge_clang INTERFACE
  "$<LINK_GROUP:RESCAN,${clang_libraries}>" ${llvm_libraries})

find_path(PTXFORGE_CLANG_RESOURCES include/__clang_cuda_runtime_wrapper.h
  HINTS ${LLVM_LIBRARY_DIR} ${LLVM_INSTALL_PREFIX}/lib
  PATH_SUFFIXES clang/${LLVM_VERSION_MAJOR} NO_DEFAULT_PATH)
if(NOT PTXFORGE_CLANG_RESOURCES)
  message(FATAL_ERROR "ptxcc needs Clang's built-in headers: ${remedy}")
endif()

# LLVM would take the dependency of LTO on Polly from here.
set_property(TARGET LLVMExtensions PROPERTY INTERFACE_LINK_LIBRARIES LLVMSupport)
