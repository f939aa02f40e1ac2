add_custom_command(OUTPUT Options.inc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen -gen-opt-parser-defs
    -I ${LLVM_MAIN_INCLUDE_DIR} -I ${LLVM_INCLUDE_DIR}
    ${CMAKE_CURRENT_SOURCE_DIR}/Options.td -o Options.inc
  DEPENDS Options.td VERBATIM)
add_custom_target(ptxforge_options DEPENDS Options.inc)

ptxforge_add_library(ptxforge_driver
  Faults.cpp
  NvccOptions.cpp
  Options.cpp
  ReadConfig.cpp
  ResponseFiles.cpp
  RunTool.cpp)
add_dependencies(ptxforge_driver ptxforge_options)
target_link_libraries(ptxforge_driver PUBLIC ptxforge_linker LLVMOption)

ptxforge_add_program(ptxld Frames.cpp Heap.cpp Reproduce.cpp ptxld.cpp)
target_link_options(ptxld PRIVATE -Wl,--eh-frame-hdr
  -Wl,--wrap=__register_frame_info,--wrap=__deregister_frame_info)
if(NOT PTXFORGE_SANITIZE)
  ptxforge_add_sources(ptxld HugeCode.cpp)
  target_link_options(ptxld PRIVATE -Wl,-z,max-page-size=0x200000)
endif()
target_link_libraries(ptxld PRIVATE ptxforge_driver)
add_executable(ptxforge::ptxld ALIAS ptxld)

# It loads the CUDA driver, which a static program cannot.
add_executable(ptxrun)
ptxforge_add_sources(ptxrun ptxrun.cpp)
add_subdirectory(runner)
ptxforge_configure(ptxrun)
ptxforge_link_to_libc(ptxrun)
target_link_libraries(ptxrun PRIVATE ptxforge_ptx ptxforge_host_objects)
if(LLVM_VERSION_MAJOR GREATER 22)
  # The precompiled header holds dump() functions that no link may drop.
  target_link_libraries(ptxrun PRIVATE LLVMAnalysis)
endif()
add_executable(ptxforge::ptxrun ALIAS ptxrun)

if(NOT PTXFORGE_PTXCC)
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/Clang.cmake)

ptxforge_add_program(ptxcc
  CargoCommand.cpp
  ChooseGpus.cpp
  Frontend.cpp
  Heap.cpp
  Languages.cpp
  ReadClangOptions.cpp
  ReadRustOptions.cpp
  ptxcc.cpp)
add_subdirectory(clang)
add_subdirectory(rust)
target_link_libraries(ptxcc PRIVATE ptxforge_driver ptxforge_clang LLVMLinker)
add_executable(ptxforge::ptxcc ALIAS ptxcc)
add_custom_command(TARGET ptxcc POST_BUILD VERBATIM COMMAND ${CMAKE_COMMAND} -E
  create_symlink ptxcc $<TARGET_FILE_DIR:ptxcc>/cargo-ptx)

# ptxcc finds these relative to itself, in the build tree as when installed.
set(resources ${PROJECT_BINARY_DIR}/share/ptxforge)
set(device ${PROJECT_SOURCE_DIR}/runtime/device)
file(MAKE_DIRECTORY ${resources})
file(CREATE_LINK ${device}/rust ${resources}/rust SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtime/host ${resources}/host SYMBOLIC)
file(CREATE_LINK ${device}/include ${resources}/include SYMBOLIC)
file(CREATE_LINK ${PTXFORGE_CLANG_RESOURCES} ${resources}/clang SYMBOLIC)
