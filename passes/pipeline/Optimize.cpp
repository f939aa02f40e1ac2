// The optimizer. It takes what rustc has not optimized at all, as ptxcc asks
// for it, and what a front end has optimized already.
//
// It inlines first, with little clean-up, and then works once on what is left.
// Loop passes run only where there are loops, and cold code gets the clean-up
// alone. No pass here merges functions. Only version-loops, align-records,
// narrow-integers and narrow-indices put a barrier in two arms of a branch, and
// then the whole block takes the same one.
//
// LLVM's passes think of one thread. docs/passes.md says what each assumes, and
// why that holds here; a pass that is added needs a row there.

#include "passes/pipeline/Optimize.h"
#include "passes/Passes.h"
#include "passes/loops/Unrolling.h"
#include "passes/pipeline/Analyses.h"
#include "passes/pipeline/Conditions.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "support/Activity.h"
#include "target/backend/Compat.h"
#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/IPO/AlwaysInliner.h"
#include "llvm/Transforms/IPO/ArgumentPromotion.h"
#include "llvm/Transforms/IPO/DeadArgumentElimination.h"
#include "llvm/Transforms/IPO/FunctionAttrs.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/IPO/SCCP.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/ConstraintElimination.h"
#include "llvm/Transforms/Scalar/CorrelatedValuePropagation.h"
#include "llvm/Transforms/Scalar/DivRemPairs.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/GVN.h"
#include "llvm/Transforms/Scalar/IndVarSimplify.h"
#include "llvm/Transforms/Scalar/InferAddressSpaces.h"
#include "llvm/Transforms/Scalar/InferAlignment.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopDeletion.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/LowerConstantIntrinsics.h"
#include "llvm/Transforms/Scalar/LowerExpectIntrinsic.h"
#include "llvm/Transforms/Scalar/MemCpyOptimizer.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SeparateConstOffsetFromGEP.h"
#include "llvm/Transforms/Scalar/SimpleLoopUnswitch.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Scalar/StraightLineStrengthReduce.h"
#include "llvm/Transforms/Scalar/TailRecursionElimination.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;

namespace ptxforge {
namespace {

/// The name of each of our passes.
template <auto Run> constexpr StringLiteral NameOf = "";
#define FUNCTION_PASS(NAME, FUNCTION)                                          \
  template <> constexpr StringLiteral NameOf<FUNCTION> = NAME;
#define PART_PASS FUNCTION_PASS
#include "passes/Passes.def"

/// Runs one of our passes under LLVM's pass manager.
template <auto Run> struct Own : PassInfoMixin<Own<Run>> {
  static StringRef name() { return NameOf<Run>; }
  static PreservedAnalyses after(bool Changed) {
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  template <typename Unit>
  PreservedAnalyses run(Unit &U, AnalysisManager<Unit> &AM) {
    if constexpr (std::is_same_v<Unit, Module>)
      return after(Run(U));
    else
      return after(Run(U, AM));
  }
};

struct ShowSpaces : PassInfoMixin<ShowSpaces> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    return showSpaces(M) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

/// Runs passes on the functions that a condition picks.
struct When : PassInfoMixin<When> {
  When(Condition *Wanted, FunctionPassManager Passes)
      : Wanted(Wanted), Passes(std::move(Passes)) {}
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    Activity Doing(Activity::Compiling, F.getName());
    return Wanted(F, FAM) ? Passes.run(F, FAM) : PreservedAnalyses::all();
  }
  Condition *Wanted;
  FunctionPassManager Passes;
};

/// Runs passes, and others after them if they did anything.
struct IfChanged : PassInfoMixin<IfChanged> {
  IfChanged(FunctionPassManager First, FunctionPassManager Then)
      : First(std::move(First)), Then(std::move(Then)) {}
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    if (First.run(F, FAM).areAllPreserved())
      return PreservedAnalyses::all();
    Then.run(F, FAM);
    return PreservedAnalyses::none();
  }
  FunctionPassManager First, Then;
};

/// To learn of a counter, scalar evolution goes through all exits, and does so
/// for each of them.
bool hasFewExits(const Loop &L) {
  constexpr ptrdiff_t MostExits = 128;
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  return std::ssize(Exiting) <= MostExits;
}

/// A loop that runs only on the way to a panic is not worth its time.
struct SimplifyCounters : IndVarSimplifyPass {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &LAM,
                        LoopStandardAnalysisResults &Results,
                        LPMUpdater &Updater) {
    return isFallback(&L) || !hasFewExits(L)
               ? PreservedAnalyses::all()
               : IndVarSimplifyPass::run(L, LAM, Results, Updater);
  }
};

/// Nor is it worth counting such a loop, to see if it ever goes round.
struct DeleteLoops : LoopDeletionPass {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &LAM,
                        LoopStandardAnalysisResults &Results,
                        LPMUpdater &Updater) {
    return isFallback(&L) ? PreservedAnalyses::all()
                          : LoopDeletionPass::run(L, LAM, Results, Updater);
  }
};

/// If a loop writes nothing and each of its checks would fail in a known
/// iteration, LLVM can fail at once. That needs no second copy of the loop.
struct FailEarly : IndVarSimplifyPass {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &LAM,
                        LoopStandardAnalysisResults &Results,
                        LPMUpdater &Updater) {
    return L.isInnermost() && !L.getExitingBlock() && !measure(L).Writes &&
                   hasFewExits(L) &&
                   Results.SE.hasLoopInvariantBackedgeTakenCount(&L)
               ? IndVarSimplifyPass::run(L, LAM, Results, Updater)
               : PreservedAnalyses::all();
  }
};

template <typename Manager = FunctionPassManager, typename... Pass>
Manager sequence(Pass &&...Passes) {
  Manager Result;
  (Result.addPass(std::forward<Pass>(Passes)), ...);
  return Result;
}

} // namespace

/// Makes no selects. An iterator's `next` must keep its branches until it is in
/// its loop, where they can be threaded.
static SimplifyCFGPass tidyCFG() {
  return SimplifyCFGPass(
      SimplifyCFGOptions().convertSwitchRangeToICmp(true).speculateBlocks(
          false));
}

static SimplifyCFGPass simplifyCFG() {
  return SimplifyCFGPass(SimplifyCFGOptions().convertSwitchRangeToICmp(true));
}

static FunctionPassManager combine() {
  return sequence(InstCombinePass(), Own<dropInferredFlags>());
}

static When toRegisters() {
  return {usesStack, sequence(SROAPass(SROAOptions::ModifyCFG))};
}

/// Brings into registers what SROA alone has to leave in local memory.
static When emptyStack() {
  return {usesStack,
          sequence(IfChanged(sequence(Own<splitLocals>(), Own<selectElements>(),
                                      Own<splitStores>()),
                             sequence(toRegisters())))};
}

static FunctionPassManager cleanUp(bool AcrossStores = false) {
  return sequence(toRegisters(), EarlyCSEPass(AcrossStores), combine(),
                  simplifyCFG());
}

/// Turns the Options that nested iterators pass up into plain control flow.
static FunctionPassManager untangleIterators() {
  auto Round = [] {
    return IfChanged(sequence(Own<threadIterators>()),
                     sequence(tidyCFG(), combine()));
  };
  return sequence(Round(), Round(), Own<markArrayReads>());
}

static FunctionPassManager rotateLoops() {
  return sequence(
      Own<rotateManyLoops>(),
      createFunctionToLoopPassAdaptor(
          sequence<LoopPassManager>(LoopRotatePass(), LICMPass(LICMOptions()),
                                    SimpleLoopUnswitchPass()),
          /*UseMemorySSA=*/true));
}

/// Gives loops the form in which scalar evolution can count them.
static FunctionPassManager shapeLoops() {
  return sequence(
      Own<unflagCountdowns>(), Own<foldClamps>(), Own<joinLoops>(),
      IfChanged(sequence(Own<nestLoops>()),
                sequence(combine(), CorrelatedValuePropagationPass())),
      Own<threadIterators>(), simplifyCFG(), Own<joinLoops>(), rotateLoops(),
      Own<threadIterators>(), simplifyCFG(), Own<joinLoops>(),
      IfChanged(sequence(Own<flattenSwitches>()),
                sequence(simplifyCFG(), combine())),
      Own<simplifySteps>(), combine(),
      IfChanged(sequence(Own<splitFirstSteps>()),
                sequence(simplifyCFG(), EarlyCSEPass(), combine(),
                         simplifyCFG(), LoopSimplifyPass(),
                         Own<simplifySteps>(), combine(), Own<carrySums>(),
                         combine(), Own<simplifySteps>(), combine())),
      IfChanged(sequence(Own<peelLoops>()),
                sequence(simplifyCFG(), EarlyCSEPass(), combine(),
                         Own<threadIterators>(), simplifyCFG(),
                         Own<simplifySteps>(), combine(), simplifyCFG(),
                         rotateLoops(), simplifyCFG(), combine())),
      Own<foldSliceLengths>());
}

/// A loop around unrolled ones may be small enough only once they are clean,
/// and one within them only then be of a fixed length. They get further tries
/// while that may bring an array into registers.
static FunctionPassManager unrollFixed(unsigned Tries = 4) {
  FunctionPassManager Then = cleanUp();
  if (Tries > 1)
    Then.addPass(When(usesStack, unrollFixed(Tries - 1)));
  return sequence(
      IfChanged(sequence(Own<unrollFixedLoops>()), std::move(Then)));
}

/// For each function, once its callees are in it and before it is inlined.
static FunctionPassManager simplifyCallee() {
  return sequence(
      LowerExpectIntrinsicPass(),
      // Array reads are told by their checks, which the next passes may remove.
      When(usesStack,
           sequence(Own<thinNonNull>(), SROAPass(SROAOptions::PreserveCFG),
                    Own<markArrayReads>())),
      Own<thinAssumptions>(), EarlyCSEPass(), tidyCFG(),
      Own<foldSliceLengths>(), combine(),
      When(hasManyBlocks, sequence(tidyCFG())),
      When(isHot, sequence(Own<threadIterators>())), tidyCFG(),
      When(onlyComputesNumber, sequence(simplifyCFG(), Own<foldClamps>())),
      // Unrolled, a loop over `[&dyn Trait; N]` has calls to inline.
      When(callsLocalObjects,
           sequence(untangleIterators(), shapeLoops(), LoopSimplifyPass(),
                    LCSSAPass(), unrollFixed())),
      // A thread's stack is small, and a loop takes none.
      When(callsItself, sequence(TailCallElimPass(), Own<dropLoopScopes>())));
}

/// What `array::map` and its kin had in memory can now be followed.
static FunctionPassManager learnAgain() {
  return sequence(
      CorrelatedValuePropagationPass(),
      When(hasFewComparisons, sequence(ConstraintEliminationPass())),
      Own<foldClamps>(), simplifyCFG(), combine());
}

/// Takes the checks out of loops, and unrolls those of a small, fixed length.
static FunctionPassManager simplifyLoops() {
  return sequence(
      When(hasManyAssumptions, sequence(Own<dropAssumptions>())),
      // In simple form first, so that the loops are counted once for all.
      When(hasLoopsToSpeedUp,
           sequence(
               LoopSimplifyPass(), LCSSAPass(),
               IfChanged(unrollFixed(), learnAgain()),
               createFunctionToLoopPassAdaptor(FailEarly()), Own<carryBest>(),
               Own<countTakes>(),
               IfChanged(sequence(Own<cutCopies>()), sequence(toRegisters())),
               Own<versionLoops>(), simplifyCFG())),
      createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()),
                                      /*UseMemorySSA=*/true),
      When(hasLoopsToSpeedUp, sequence(IfChanged(sequence(Own<keepRecords>()),
                                                 sequence(toRegisters())))),
      createFunctionToLoopPassAdaptor(sequence<LoopPassManager>(
          SimplifyCounters(), SimpleLoopUnswitchPass(), DeleteLoops(),
          LoopFullUnrollPass(3))),
      When(hasLoopsToSpeedUp, sequence(Own<carryBest>())),
      // Of a load that an earlier one covers, GVN would make a web of phis.
      cleanUp(/*AcrossStores=*/true));
}

static FunctionPassManager speedUpLoops() {
  // LLVM's pass is left the loops with a pragma, or a small upper bound.
  return sequence(LoopUnrollPass(LoopUnrollOptions(3)), toRegisters(),
                  InferAlignmentPass(), Own<mergeLoads>(), Own<countTakes>(),
                  Own<stepPointers>(), ADCEPass(), Own<narrowIntegers>(),
                  Own<unrollLoops>(), EarlyCSEPass(), simplifyCFG());
}

/// Works each address out from the one before it, which takes fewer registers.
static FunctionPassManager chainAddresses() {
  return sequence(Own<hideExtendedOffsets>(), SeparateConstOffsetFromGEPPass(),
                  Own<hideWrappingIndices>(), StraightLineStrengthReducePass(),
                  EarlyCSEPass());
}

/// Only a generic pointer is known not to be null, which iterators rely on. So
/// this comes before address spaces are inferred.
static FunctionPassManager simplifyFunction(const PassOptions &Options) {
  FunctionPassManager Passes =
      sequence(Own<boundThreadIndices>(), LowerConstantIntrinsicsPass(),
               Own<foldSliceLengths>());
  if (Options.Restrict)
    Passes.addPass(Own<restrictPointers>());
  Passes.addPass(sequence(
      When(usesStack, sequence(IfChanged(sequence(Own<splitLocals>()),
                                         sequence(toRegisters(), combine())))),
      When(hasLoops, untangleIterators()),
      // These learn from branches, so selects are made only after them.
      Own<relayCompared>(), CorrelatedValuePropagationPass(),
      When(hasFewComparisons, sequence(ConstraintEliminationPass())),
      simplifyCFG(), toRegisters(), combine(),
      IfChanged(sequence(Own<expandWideDivisions>()),
                sequence(EarlyCSEPass(), combine())),
      When(hasLoops, shapeLoops())));
  return Passes;
}

static FunctionPassManager inferSpaces() {
  return sequence(Own<markGlobalPointers>(), Own<hideNulls>(),
                  Own<placeMatrices>(), Own<hideCopiedLocals>(),
                  InferAddressSpacesPass(NVPTXAS::ADDRESS_SPACE_GENERIC),
                  Own<showCopiedLocals>());
}

/// Simplifies loops, and brings into registers what can be there.
static FunctionPassManager placeValues() {
  return sequence(
      // The alignment of a local cannot be seen through a cast.
      When(usesStack, sequence(InferAlignmentPass())), inferSpaces(),
      When(hasLoops, simplifyLoops()),
      // GVN may move a load above what bounds its index, or find what does.
      Own<chooseValues>(), emptyStack(), When(hasFewCases, sequence(GVNPass())),
      When(usesStack, sequence(Own<alignCopiedLocals>(),
                               IfChanged(sequence(MemCpyOptPass()),
                                         sequence(toRegisters())))),
      emptyStack(),
      // A struct with an array has only now left the stack.
      When(hasUnmarkedPointers, inferSpaces()));
}

/// Gives the code the form that ptxas makes the most of.
static FunctionPassManager finishFunction() {
  return sequence(
      IfChanged(sequence(Own<findBFloats>()),
                sequence(ADCEPass(), simplifyCFG(), combine())),
      When(usesStack, sequence(Own<trimFills>())), Own<dropDeadStores>(),
      Own<dropAssumptions>(), ADCEPass(),
      IfChanged(sequence(Own<foldChecks>()), sequence(simplifyCFG())),
      IfChanged(sequence(Own<flattenSwitches>(), Own<mergeConditions>()),
                sequence(simplifyCFG(), combine())),
      When(hasLoopsToSpeedUp, speedUpLoops()), Own<sinkBelowChecks>(),
      Own<alignRecords>(), When(hasLoopsToSpeedUp, sequence(Own<alignRows>())),
      InferAlignmentPass(), Own<mergeStores>(), combine(),
      // InstCombine would sink these loads again.
      Own<mergeLoads>(), DivRemPairsPass(),
      SimplifyCFGPass(SimplifyCFGOptions()
                          .convertSwitchToArithmetic(true)
                          .convertSwitchToLookupTable(true)
                          .needCanonicalLoops(false)
                          .hoistCommonInsts(true)
                          .bonusInstThreshold(4)),
      IfChanged(
          sequence(Own<shareBases>(), Own<mergeChecks>(), Own<chainRows>()),
          sequence(ADCEPass())),
      Own<separateRecords>(),
      IfChanged(sequence(Own<narrowIndices>()), sequence(ADCEPass())),
      Own<guardCostly>(),
      // SimplifyCFG has made defaults impossible again.
      Own<flattenSwitches>(), Own<shortenRemainders>(), Own<reverseCounters>(),
      Own<packHalves>(),
      IfChanged(sequence(Own<foldInlineOffsets>()), sequence(ADCEPass())),
      IfChanged(sequence(Own<sinkInvariants>()), chainAddresses()),
      Own<rejoinThreads>(), Own<orientBackEdges>());
}

static ModuleInlinerWrapperPass inliner() {
  // A `&dyn Fn` may show its target once its callers are inlined.
  constexpr unsigned RoundsForDirectCalls = 4;
  InlineParams Params = aggressiveInlineParams();
  // A callee's loops over small arrays are yet to be unrolled and cleaned up.
  Params.DefaultThreshold = 400;
  ModuleInlinerWrapperPass Inliner(Params, /*MandatoryFirst=*/true, {},
                                   InliningAdvisorMode::Default,
                                   RoundsForDirectCalls);
  Inliner.getPM().addPass(
      createCGSCCToFunctionPassAdaptor(Own<dropLoopScopes>()));
  Inliner.getPM().addPass(ArgumentPromotionPass());
  Inliner.getPM().addPass(createCGSCCToFunctionPassAdaptor(
      When([](Function &, FunctionAnalysisManager &) { return true; },
           simplifyCallee()),
      /*EagerlyInvalidate=*/true));
  Inliner.getPM().addPass(PostOrderFunctionAttrsPass());
  return Inliner;
}

template <typename... Pass>
static void run(StringRef Name, Module &M, const MachineSpec &Spec,
                PassControl &Control, Pass &&...Passes) {
  TimeTraceScope Timer(Name);
  sequence<ModulePassManager>(std::forward<Pass>(Passes)...)
      .run(M, Analyses(machineFor(Spec), Control).forModules());
}

static bool hasInternal(const Module &M, bool Functions) {
  return any_of(M.global_objects(), [&](const GlobalObject &GO) {
    return GO.hasLocalLinkage() && isa<Function>(GO) == Functions;
  });
}

void optimizeGlobals(Module &M, const MachineSpec &Spec, PassControl &Control) {
  if (hasInternal(M, /*Functions=*/false))
    run("Find constants", M, Spec, Control, Own<findConstants>());
}

void optimizeCalls(Module &M, const MachineSpec &Spec,
                   const PassOptions &Options, PassControl &Control) {
  if (!Options.optimizes()) {
    if (any_of(M, [](const Function &F) {
          return F.hasFnAttribute(Attribute::AlwaysInline);
        }))
      run("Inline", M, Spec, Control, AlwaysInlinerPass(false));
    shareStacks(M);
    return;
  }

  if (hasInternal(M, /*Functions=*/true))
    run("Propagate", M, Spec, Control, IPSCCPPass(IPSCCPOptions(false)),
        DeadArgumentEliminationPass());
  run("Inline", M, Spec, Control, Own<markStopsAsReads>(), Own<hideSpaces>(),
      inliner());
  showSpaces(M);
  dropDead(M);
  optimizeGlobals(M, Spec, Control);
  // It is no optimization, and so cannot be turned off.
  shareStacks(M);
  run("Read parameters", M, Spec, Control, Own<readParamsInPlace>());
}

void optimizeFunctions(Module &M, const MachineSpec &Spec,
                       const PassOptions &Options, PassControl &Control) {
  if (!Options.optimizes())
    return;
  auto OnHot = [](FunctionPassManager Passes) {
    return createModuleToFunctionPassAdaptor(When(isHot, std::move(Passes)),
                                             /*EagerlyInvalidate=*/true);
  };
  run("Optimize functions", M, Spec, Control, Own<hideSpaces>(),
      OnHot(simplifyFunction(Options)), ShowSpaces(), OnHot(placeValues()),
      // Only out of its array can a number be followed to its uses.
      Own<settleNans>(), OnHot(finishFunction()));
  dropDead(M);
}

} // namespace ptxforge
