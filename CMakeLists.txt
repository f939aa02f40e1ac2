cmake_minimum_required(VERSION 3.25)
project(ptxforge VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "A compiler driver and bitcode linker for NVIDIA GPUs")

set(PTXFORGE_LLVM_MAJOR "" CACHE STRING
  "The LLVM version to build with; by default the newest that is supported")
set(PTXFORGE_SANITIZE "" CACHE STRING "A list for -fsanitize=")
option(PTXFORGE_PTXCC "Build ptxcc, which needs the Clang libraries" ON)
option(PTXFORGE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PTXFORGE_INSTALL "Add install rules and packages" ${PROJECT_IS_TOP_LEVEL})
option(PTXFORGE_UNITY "Compile each folder as one file" ON)
option(PTXFORGE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/LLVM.cmake)

# Compiles TARGET as all of the project is compiled.
function(ptxforge_configure target)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE
    PTXFORGE_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE
    -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections -Wall -Wextra
    # A compiler cache can then share what is built on a precompiled header.
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>"
    $<$<BOOL:${PTXFORGE_WERROR}>:-Werror>)
  if(LLVM_VERSION_MAJOR GREATER 22)
    # What it deprecates, such as BranchInst, has no successor in LLVM 22.
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
  if(PTXFORGE_SANITIZE)
    # LLVM's libraries are not instrumented, so its allocators must not poison.
    # Assertions leave its ABI alone, which follows abi-breaking.h.
    target_compile_options(${target} PRIVATE -fsanitize=${PTXFORGE_SANITIZE}
      -fno-sanitize-recover=all -gline-tables-only -UNDEBUG
      -include ${PROJECT_SOURCE_DIR}/test/tools/NoPoisoning.h)
    target_link_options(${target} PRIVATE -fsanitize=${PTXFORGE_SANITIZE})
  endif()
endfunction()

file(CONFIGURE OUTPUT Precompiled.cpp CONTENT "")
add_library(ptxforge_headers OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
ptxforge_configure(ptxforge_headers)
target_precompile_headers(ptxforge_headers PRIVATE cmake/Precompiled.h)

# Adds sources of the current folder to TARGET. Most of the compiler's time goes
# into LLVM's headers and templates, which a unity file pays for once.
function(ptxforge_add_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  target_precompile_headers(${target} REUSE_FROM ptxforge_headers)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${PTXFORGE_UNITY} UNITY_BUILD_MODE GROUP)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(MAKE_C_IDENTIFIER ${folder} group)
  list(FILTER ARGN INCLUDE REGEX "[.]cpp$")
  foreach(source IN LISTS ARGN)
    # Clang and LLVM have classes of the same names, so these go apart.
    file(STRINGS ${source} opens_clang REGEX "^using namespace clang;")
    set(suffix "")
    if(opens_clang)
      set(suffix _ast)
    endif()
    set_property(SOURCE ${source} TARGET_DIRECTORY ${target}
      PROPERTY UNITY_GROUP ${group}${suffix})
  endforeach()
endfunction()

function(ptxforge_add_library name)
  add_library(${name} STATIC)
  ptxforge_add_sources(${name} ${ARGN})
  ptxforge_configure(${name})
endfunction()

# A program is linked statically and at a fixed address: loading and relocating
# LLVM would take longer than a small link does.
function(ptxforge_add_program name)
  add_executable(${name})
  ptxforge_add_sources(${name} ${ARGN})
  ptxforge_configure(${name})
  target_link_options(${name} PRIVATE -Wl,--gc-sections ${PTXFORGE_USE_LLD}
    # For the keys of the cache.
    -Wl,--build-id=sha1)
  if(NOT PTXFORGE_SANITIZE)
    target_link_options(${name} PRIVATE -static)
  endif()
endfunction()

# Links TARGET so that it needs no shared library but the C library.
function(ptxforge_link_to_libc target)
  target_link_options(${target} PRIVATE -Wl,--gc-sections ${PTXFORGE_USE_LLD})
  if(NOT PTXFORGE_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
      -Wl,--exclude-libs,ALL -Wl,--as-needed)
  endif()
endfunction()

add_subdirectory(runtime/host)
add_subdirectory(support)
add_subdirectory(target)
add_subdirectory(passes)
add_subdirectory(linker)
add_subdirectory(driver)
include(cmake/ptxforgeModule.cmake)
if(PTXFORGE_INSTALL)
  include(cmake/Install.cmake)
endif()
if(PTXFORGE_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
