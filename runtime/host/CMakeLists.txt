# The library that serves std's calls to the host. It uses nothing of LLVM, and
# shows only its C interface.

add_library(ptxforge_host_objects OBJECT
  Attach.cpp
  Cuda.cpp
  Exchange.cpp
  FileCalls.cpp
  ProcessCalls.cpp
  Server.cpp)
ptxforge_configure(ptxforge_host_objects)
set_target_properties(ptxforge_host_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
  UNITY_BUILD ${PTXFORGE_UNITY})
target_link_libraries(ptxforge_host_objects PUBLIC
  Threads::Threads ${CMAKE_DL_LIBS})

add_library(ptxforge_host SHARED)
ptxforge_configure(ptxforge_host)
ptxforge_link_to_libc(ptxforge_host)
target_link_libraries(ptxforge_host PRIVATE ptxforge_host_objects)
target_include_directories(ptxforge_host INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
set_target_properties(ptxforge_host PROPERTIES SOVERSION 1 EXPORT_NAME host
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_library(ptxforge::host ALIAS ptxforge_host)
