# libFuzzer is guided by the coverage of these files alone.
set(parsers Assemble.cpp Diagnostics.cpp Gpu.cpp PtxText.cpp Target.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/target/)
set_property(SOURCE ${parsers} ${PROJECT_SOURCE_DIR}/linker/MergePtx.cpp
    ${PROJECT_SOURCE_DIR}/driver/ResponseFiles.cpp
  TARGET_DIRECTORY ptxforge_target ptxforge_linker ptxforge_driver
  APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)

ptxforge_add_program(ptxfuzz ptxfuzz.cpp)
target_link_libraries(ptxfuzz PRIVATE ptxforge_driver)
target_link_options(ptxfuzz PRIVATE -fsanitize=fuzzer)
