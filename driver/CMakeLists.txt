add_custom_command(OUTPUT Options.inc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen -gen-opt-parser-defs
    -I ${LLVM_MAIN_INCLUDE_DIR} -I ${LLVM_INCLUDE_DIR}
    ${CMAKE_CURRENT_SOURCE_DIR}/Options.td -o Options.inc
  DEPENDS Options.td VERBATIM)

ptxforge_add_library(ptxforge_driver
  Faults.cpp
  Main.cpp
  Options.cpp
  Options.inc
  ReadConfig.cpp
  ResponseFiles.cpp)
target_link_libraries(ptxforge_driver PUBLIC ptxforge_linker LLVMOption)

ptxforge_add_program(ptxld ptxld.cpp Reproduce.cpp)
target_link_libraries(ptxld PRIVATE ptxforge_driver)
