ptxforge_add_sources(ptxforge_linker
  ArchiveIndex.cpp
  InputFiles.cpp
  ReadModule.cpp
  VerifyInputs.cpp)
