ptxforge_add_sources(ptxcc
  ClangFrontend.cpp
  ClangInvocation.cpp
  CudaVariables.cpp
  PrecompiledHeader.cpp
  ResultAlignments.cpp)
