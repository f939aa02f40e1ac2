# libFuzzer is guided by the coverage of these files alone.
set(parsers
  support/Demangle.cpp
  support/Diagnostics.cpp
  target/Gpu.cpp
  target/PtxParts.cpp
  target/PtxText.cpp
  target/Target.cpp
  target/toolkit/Assemble.cpp
  linker/parts/MergePtx.cpp
  driver/ResponseFiles.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
set_source_files_properties(${parsers}
  TARGET_DIRECTORY ptxforge_support ptxforge_target ptxforge_linker ptxforge_driver
  PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link SKIP_PRECOMPILE_HEADERS ON)

ptxforge_add_program(ptxfuzz ptxfuzz.cpp)
target_link_libraries(ptxfuzz PRIVATE ptxforge_driver)
target_link_options(ptxfuzz PRIVATE -fsanitize=fuzzer)
