ptxforge_add_program(ptxopt tools/ptxopt.cpp)
target_link_libraries(ptxopt PRIVATE ptxforge_driver LLVMPasses)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
find_program(PTXFORGE_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
add_test(NAME lit COMMAND ${PTXFORGE_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(lit PROPERTIES TIMEOUT 3600)

if(PTXFORGE_SANITIZE MATCHES "address")
  add_subdirectory(fuzz)
endif()
