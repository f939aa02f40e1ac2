ptxforge_add_program(ptxopt tools/ptxopt.cpp)
target_link_libraries(ptxopt PRIVATE ptxforge_driver LLVMPasses)

foreach(tool ptxlaunch ptxserve)
  add_executable(${tool} tools/${tool}.cpp)
  ptxforge_configure(${tool})
  ptxforge_link_to_libc(${tool})
  target_link_libraries(${tool} PRIVATE ptxforge_host_objects)
endforeach()

# A CUDA driver that runs linked IR on the CPU.
add_library(ptxforge_cpu_driver SHARED
  tools/cpu_driver/Contexts.cpp tools/cpu_driver/libcuda.cpp)
target_include_directories(ptxforge_cpu_driver PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(ptxforge_cpu_driver PRIVATE
  CPU_DRIVER_COMPILE="${CMAKE_CURRENT_SOURCE_DIR}/tools/cpu_driver/compile.py")
target_link_libraries(ptxforge_cpu_driver PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(ptxforge_cpu_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cpu_driver)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
find_program(PTXFORGE_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
add_test(NAME lit COMMAND ${PTXFORGE_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(lit PROPERTIES TIMEOUT 3600)

if(PTXFORGE_SANITIZE MATCHES "address")
  add_subdirectory(fuzz)
endif()
