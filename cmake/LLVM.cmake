# Finds LLVM's static libraries, and the linker that came with them.

find_program(PTXFORGE_LLVM_CONFIG
  NAMES llvm-config-${PTXFORGE_LLVM_MAJOR} llvm-config)
if(PTXFORGE_LLVM_CONFIG)
  execute_process(COMMAND ${PTXFORGE_LLVM_CONFIG} --cmakedir
    OUTPUT_VARIABLE llvm_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(LLVM ${PTXFORGE_LLVM_MAJOR}.1 REQUIRED CONFIG HINTS ${llvm_hint})
if(NOT "NVPTX" IN_LIST LLVM_TARGETS_TO_BUILD)
  message(FATAL_ERROR "The LLVM in ${LLVM_DIR} lacks the NVPTX backend")
endif()

# LLVMSupport names shared libraries, among them Z3, which nothing here reaches.
find_package(Threads REQUIRED)
find_library(PTXFORGE_ZLIB libz.a REQUIRED)
find_library(PTXFORGE_ZSTD libzstd.a REQUIRED)
set_property(TARGET LLVMSupport PROPERTY INTERFACE_LINK_LIBRARIES
  LLVMDemangle ${PTXFORGE_ZLIB} ${PTXFORGE_ZSTD} Threads::Threads)

if(EXISTS ${LLVM_TOOLS_BINARY_DIR}/ld.lld)
  set(PTXFORGE_USE_LLD -fuse-ld=lld -B${LLVM_TOOLS_BINARY_DIR})
endif()
