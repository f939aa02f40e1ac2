ptxforge_add_library(ptxforge_linker
  ArchiveIndex.cpp
  BackendErrors.cpp
  Builtins.cpp
  Importer.cpp
  InputFiles.cpp
  Link.cpp
  Manifest.cpp
  MergePtx.cpp
  Outputs.cpp
  Parallel.cpp
  Partition.cpp
  ReadModule.cpp
  Runtime.cpp
  SymbolTable.cpp
  TargetClaims.cpp
  VerifyInputs.cpp
  WhyLive.cpp)
target_link_libraries(ptxforge_linker PUBLIC 
  ptxforge_passes LLVMAsmParser LLVMLinker LLVMObject)
