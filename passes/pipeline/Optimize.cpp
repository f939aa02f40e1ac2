// Front ends have simplified each module, so this is a link-time pipeline:
// inline first, with little clean-up, and then work once on what is left.
// Loop passes run only where there are loops, and cold code gets the clean-up
// alone. No pass here merges functions, or copies a barrier.

#include "passes/pipeline/Optimize.h"
#include "passes/Passes.h"
#include "passes/pipeline/Analyses.h"
#include "passes/utils/Checks.h"
#include "support/Activity.h"
#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/IPO/AlwaysInliner.h"
#include "llvm/Transforms/IPO/ArgumentPromotion.h"
#include "llvm/Transforms/IPO/DeadArgumentElimination.h"
#include "llvm/Transforms/IPO/FunctionAttrs.h"
#include "llvm/Transforms/IPO/GlobalOpt.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/IPO/SCCP.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/ConstraintElimination.h"
#include "llvm/Transforms/Scalar/CorrelatedValuePropagation.h"
#include "llvm/Transforms/Scalar/DeadStoreElimination.h"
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
#include "llvm/Transforms/Scalar/MemCpyOptimizer.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimpleLoopUnswitch.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace llvm;

namespace ptxforge {
namespace {

/// Runs a function as a pass; it returns whether it changed anything.
template <typename Unit, typename Callable>
struct Own : PassInfoMixin<Own<Unit, Callable>> {
  explicit Own(Callable Run) : Run(std::move(Run)) {}
  PreservedAnalyses run(Unit &U, AnalysisManager<Unit> &AM) {
    return Run(U, AM) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  Callable Run;
};

template <typename Callable> auto own(Callable Run) {
  return Own<Function, Callable>(std::move(Run));
}

using Predicate = bool (*)(Function &, FunctionAnalysisManager &);

/// Runs passes on the functions that a predicate picks.
struct When : PassInfoMixin<When> {
  When(Predicate Wanted, FunctionPassManager Passes)
      : Wanted(Wanted), Passes(std::move(Passes)) {}
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    Activity Doing(Activity::Compiling, F.getName());
    return Wanted(F, FAM) ? Passes.run(F, FAM) : PreservedAnalyses::all();
  }
  Predicate Wanted;
  FunctionPassManager Passes;
};

/// Runs a function as a pass, and other passes after it if it did anything.
struct IfChanged : PassInfoMixin<IfChanged> {
  IfChanged(Predicate First, FunctionPassManager Then)
      : First(First), Then(std::move(Then)) {}
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    if (!First(F, FAM))
      return PreservedAnalyses::all();
    FAM.invalidate(F, PreservedAnalyses::none());
    Then.run(F, FAM);
    return PreservedAnalyses::none();
  }
  Predicate First;
  FunctionPassManager Then;
};

/// A loop that runs only on the way to a panic is not worth its time.
struct SimplifyCounters : IndVarSimplifyPass {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &LAM,
                        LoopStandardAnalysisResults &Results,
                        LPMUpdater &Updater) {
    return isFallback(&L) ? PreservedAnalyses::all()
                          : IndVarSimplifyPass::run(L, LAM, Results, Updater);
  }
};

template <typename Manager = FunctionPassManager, typename... Pass>
Manager sequence(Pass &&...Passes) {
  Manager Result;
  (Result.addPass(std::forward<Pass>(Passes)), ...);
  return Result;
}

} // namespace

static bool isHot(Function &F, FunctionAnalysisManager &) {
  return !F.hasMinSize();
}

static bool hasLoops(Function &F, FunctionAnalysisManager &FAM) {
  return !FAM.getResult<LoopAnalysis>(F).empty();
}

static bool hasLoopsToSpeedUp(Function &F, FunctionAnalysisManager &FAM) {
  return !F.hasOptSize() && hasLoops(F, FAM);
}

static bool usesStack(Function &F, FunctionAnalysisManager &) {
  return any_of(F.front(), IsaPred<AllocaInst>);
}

static SimplifyCFGPass simplifyCFG() {
  return SimplifyCFGPass(SimplifyCFGOptions().convertSwitchRangeToICmp(true));
}

static When toRegisters() {
  return {usesStack, sequence(SROAPass(SROAOptions::ModifyCFG))};
}

static FunctionPassManager cleanUp() {
  return sequence(toRegisters(), EarlyCSEPass(), InstCombinePass(),
                  simplifyCFG());
}

/// Gives loops the form in which scalar evolution can count them.
static FunctionPassManager shapeLoops() {
  return sequence(
      own(foldClamps), own(joinLoops), own(threadIterators), simplifyCFG(),
      createFunctionToLoopPassAdaptor(
          sequence<LoopPassManager>(LoopRotatePass(), LICMPass(LICMOptions()),
                                    SimpleLoopUnswitchPass()),
          /*UseMemorySSA=*/true),
      own(threadIterators), simplifyCFG(), own(simplifySteps),
      InstCombinePass());
}

/// Takes the checks out of loops, and unrolls those of a small, fixed length.
static FunctionPassManager simplifyLoops() {
  return sequence(
      When(hasLoopsToSpeedUp, sequence(IfChanged(unrollFixedLoops, cleanUp()),
                                       own(versionLoops), simplifyCFG())),
      createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()),
                                      /*UseMemorySSA=*/true),
      createFunctionToLoopPassAdaptor(sequence<LoopPassManager>(
          SimplifyCounters(), SimpleLoopUnswitchPass(), LoopDeletionPass(),
          LoopFullUnrollPass(3))),
      cleanUp());
}

static FunctionPassManager speedUpLoops() {
  // LLVM's pass is left the loops with a pragma, or a small upper bound.
  return sequence(LoopUnrollPass(LoopUnrollOptions(3)), toRegisters(),
                  own(stepPointers), ADCEPass(), own(unrollLoops),
                  EarlyCSEPass(), simplifyCFG(), own(narrowIntegers));
}

/// They would keep counters alive, and stand between checks. Those about
/// alignment are still of use.
static bool dropAssumptions(Function &F, FunctionAnalysisManager &) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (isa<AssumeInst>(I) && !cast<AssumeInst>(I).hasOperandBundles()) {
      I.eraseFromParent();
      Changed = true;
    }
  }
  return Changed;
}

static FunctionPassManager optimizeFunction(const PassOptions &Options) {
  FunctionPassManager Passes = sequence(own(boundThreadIndices));
  if (Options.Restrict)
    Passes.addPass(own(restrictPointers));
  // Only a generic pointer is known not to be null, which iterators rely on.
  Passes.addPass(
      sequence(CorrelatedValuePropagationPass(), ConstraintEliminationPass(),
               When(hasLoops, shapeLoops()), own(markGlobalPointers),
               InferAddressSpacesPass(NVPTXAS::ADDRESS_SPACE_GENERIC),
               When(hasLoops, simplifyLoops()), GVNPass(),
               When(usesStack, sequence(MemCpyOptPass())), DSEPass(),
               own(dropAssumptions), ADCEPass(),
               When(hasLoopsToSpeedUp, speedUpLoops()), own(gatherChecks),
               InferAlignmentPass(), InstCombinePass(), DivRemPairsPass(),
               SimplifyCFGPass(SimplifyCFGOptions()
                                   .convertSwitchToArithmetic(true)
                                   .convertSwitchToLookupTable(true)
                                   .needCanonicalLoops(false)
                                   .hoistCommonInsts(true)
                                   .bonusInstThreshold(4)),
               own(mergeChecks), own(shortenRemainders), own(turnLatches)));
  return Passes;
}

static ModuleInlinerWrapperPass inliner() {
  ModuleInlinerWrapperPass Inliner(getInlineParams(3, 0));
  Inliner.getPM().addPass(ArgumentPromotionPass());
  Inliner.getPM().addPass(createCGSCCToFunctionPassAdaptor(
      When([](Function &, FunctionAnalysisManager &) { return true; },
           cleanUp()),
      /*EagerlyInvalidate=*/true));
  Inliner.getPM().addPass(PostOrderFunctionAttrsPass());
  return Inliner;
}

template <typename... Pass>
static void run(StringRef Name, Module &M, const MachineSpec &Spec,
                Pass &&...Passes) {
  TimeTraceScope Timer(Name);
  sequence<ModulePassManager>(std::forward<Pass>(Passes)...)
      .run(M, Analyses(machineFor(Spec)).forModules());
}

static bool hasInternal(const Module &M, bool Functions) {
  return any_of(M.global_objects(), [&](const GlobalObject &GO) {
    return GO.hasLocalLinkage() && isa<Function>(GO) == Functions;
  });
}

void optimizeGlobals(Module &M, const MachineSpec &Spec) {
  if (hasInternal(M, /*Functions=*/false))
    run("Optimize globals", M, Spec, GlobalOptPass());
}

void optimize(Module &M, const MachineSpec &Spec, const PassOptions &Options) {
  if (!Options.optimizes()) {
    if (any_of(M, [](const Function &F) {
          return F.hasFnAttribute(Attribute::AlwaysInline);
        }))
      run("Inline", M, Spec, AlwaysInlinerPass(false));
    return;
  }

  if (hasInternal(M, /*Functions=*/true))
    run("Propagate", M, Spec, IPSCCPPass(IPSCCPOptions(false)),
        DeadArgumentEliminationPass());
  run("Inline", M, Spec, inliner());
  dropDead(M);
  optimizeGlobals(M, Spec);
  readParamsInPlace(M);
  run("Optimize functions", M, Spec,
      createModuleToFunctionPassAdaptor(When(isHot, optimizeFunction(Options)),
                                        /*EagerlyInvalidate=*/true));
  dropDead(M);
}

} // namespace ptxforge
