ptxforge_add_sources(ptxcc
  AskPtxas.cpp
  CastAlignments.cpp
  ClangFrontend.cpp
  ClangInvocation.cpp
  CudaVariables.cpp
  HostCode.cpp
  NvccPreprocessor.cpp
  NvccSyntax.cpp
  PrecompiledHeader.cpp
  ResultAlignments.cpp
  TensorMaps.cpp)

# See NvccSyntax.cpp.
target_link_options(ptxcc PRIVATE
  -Wl,--wrap=_ZN5clang4Sema15ActOnGCCAsmStmtENS_14SourceLocationEbbjjPPNS_14IdentifierInfoEN4llvm15MutableArrayRefIPNS_4ExprEEES9_S8_S9_jS1_
  -Wl,--wrap=_ZN5clang4Sema17CheckLoopHintExprEPNS_4ExprENS_14SourceLocationEb)
