# Finds LLVM's static libraries, and the linker that came with them.

# Newest first.
set(llvm_majors 23 22)
set(llvm_version "")
if(PTXFORGE_LLVM_MAJOR)
  set(llvm_majors ${PTXFORGE_LLVM_MAJOR})
  set(llvm_version ${PTXFORGE_LLVM_MAJOR}.1)
endif()

# A distribution may install llvm-config without the development files.
function(ptxforge_has_llvm_package result config)
  execute_process(COMMAND ${config} --cmakedir
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT EXISTS ${folder}/LLVMConfig.cmake)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

list(TRANSFORM llvm_majors PREPEND llvm-config- OUTPUT_VARIABLE llvm_configs)
find_program(PTXFORGE_LLVM_CONFIG NAMES ${llvm_configs} llvm-config
  VALIDATOR ptxforge_has_llvm_package)
if(PTXFORGE_LLVM_CONFIG)
  execute_process(COMMAND ${PTXFORGE_LLVM_CONFIG} --cmakedir
    OUTPUT_VARIABLE llvm_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(LLVM ${llvm_version} REQUIRED CONFIG HINTS ${llvm_hint})
if(NOT LLVM_VERSION_MAJOR IN_LIST llvm_majors)
  list(JOIN llvm_majors " or " llvm_majors)
  message(FATAL_ERROR "ptxforge needs LLVM ${llvm_majors}, but ${LLVM_DIR} "
    "holds ${LLVM_PACKAGE_VERSION}: name another with -DLLVM_DIR")
endif()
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
