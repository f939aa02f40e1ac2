ptxforge_add_sources(ptxforge_passes
  AlignResults.cpp
  ApplyKernelLimits.cpp
  BlankUnusedArguments.cpp
  ConvertAsHardware.cpp
  DeferUndefined.cpp
  DropNeedlessUnwinding.cpp
  DropStartupLists.cpp
  FoldMath.cpp
  FoldReflect.cpp
  InlineChains.cpp
  Internalize.cpp
  LimitFacts.cpp
  LimitLocals.cpp
  LimitScopes.cpp
  LimitUnrolling.cpp
  LowerCrateAddresses.cpp
  MarkConvergent.cpp
  MergeDynamicShared.cpp
  NoteInlinePtx.cpp
  PlaceSections.cpp
  PrepareCuda.cpp
  PrepareKeywords.cpp
  PrepareRust.cpp
  PrepareStd.cpp
  RelaxFloats.cpp
  RelayCompared.cpp
  ResolveWeakReferences.cpp
  SettleNames.cpp
  Signatures.cpp
  TrimDebugInfo.cpp)

# See LimitFacts.cpp. Each version of LLVM has one of the two.
foreach(class BranchInst CondBrInst)
  target_link_options(ptxforge_passes INTERFACE
    -Wl,--wrap=_ZN4llvm17DomConditionCache14registerBranchEPNS_10${class}E)
endforeach()

# See LimitLocals.cpp.
target_link_options(ptxforge_passes INTERFACE
  -Wl,--wrap=_ZN4llvm15PromoteMemToRegENS_8ArrayRefIPNS_10AllocaInstEEERNS_13DominatorTreeEPNS_15AssumptionCacheE
  -Wl,--wrap=_ZN4llvm16InstCombinerImpl14visitAllocSiteERNS_11InstructionE)
