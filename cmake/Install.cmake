# The installed tree, which works wherever it is moved, and its packages. The
# folders are fixed, since ptxcc finds share/ptxforge from bin/.

include(CMakePackageConfigHelpers)

set(package share/cmake/ptxforge)
set(device ${PROJECT_SOURCE_DIR}/runtime/device)

install(TARGETS ptxld ptxrun EXPORT ptxforge DESTINATION bin)
install(TARGETS ptxforge_host EXPORT ptxforge DESTINATION lib)
install(FILES ${PROJECT_SOURCE_DIR}/runtime/host/ptxforge_host.h
  DESTINATION include)
if(PTXFORGE_PTXCC)
  install(TARGETS ptxcc EXPORT ptxforge DESTINATION bin)
  install(FILES $<TARGET_FILE_DIR:ptxcc>/cargo-ptx DESTINATION bin)
  install(DIRECTORY ${device}/include DESTINATION share/ptxforge)
  # Debian reaches the folder through a link, which must not be copied.
  file(REAL_PATH ${PTXFORGE_CLANG_RESOURCES}/include clang_headers)
  install(DIRECTORY ${clang_headers}/ DESTINATION share/ptxforge/clang/include)
endif()
install(DIRECTORY ${device}/rust DESTINATION share/ptxforge
  PATTERN target EXCLUDE PATTERN Cargo.lock EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/runtime/host/rust
  ${PROJECT_SOURCE_DIR}/runtime/host/python DESTINATION share/ptxforge/host
  PATTERN target EXCLUDE PATTERN Cargo.lock EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/ptxforge)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ ${PROJECT_SOURCE_DIR}/examples
  DESTINATION share/doc/ptxforge OPTIONAL
  PATTERN target EXCLUDE PATTERN Cargo.lock EXCLUDE)
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/RelinkManual.cmake)

install(EXPORT ptxforge NAMESPACE ptxforge:: FILE ptxforgeTargets.cmake
  DESTINATION ${package})
write_basic_package_version_file(ptxforgeConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES
  ${CMAKE_CURRENT_LIST_DIR}/ptxforgeConfig.cmake
  ${CMAKE_CURRENT_LIST_DIR}/ptxforgeEmbed.cmake
  ${CMAKE_CURRENT_LIST_DIR}/ptxforgeModule.cmake
  ${PROJECT_BINARY_DIR}/ptxforgeConfigVersion.cmake
  DESTINATION ${package})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The ptxforge project")
  set(CPACK_PACKAGE_DESCRIPTION
    "ptxcc compiles Rust and CUDA C++ to PTX; ptxld links LLVM bitcode to it;
ptxrun runs Rust programs and tests on a GPU.")
  set(CPACK_PACKAGE_FILE_NAME
    ptxforge-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  # The compilers are static. CUDA's headers include the host's.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS g++)
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()
