#include "passes/pipeline/Analyses.h"
#include "passes/pipeline/PassControl.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/DemandedBits.h"
#include "llvm/Analysis/EphemeralValuesCache.h"
#include "llvm/Analysis/InlineAdvisor.h"
#include "llvm/Analysis/LastRunTrackingAnalysis.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopAnalysisManager.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemoryDependenceAnalysis.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar/SimpleLoopUnswitch.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace ptxforge {
namespace {

/// Global, shared and local memory do not overlap. The backend has the same
/// analysis, but offers it only to a PassBuilder.
struct MemoryKindsAA : AnalysisInfoMixin<MemoryKindsAA> {
  struct Result : AAResultBase {
    static unsigned spaceOf(const Value *Pointer) {
      constexpr unsigned MaxSteps = 6;
      for (unsigned Step = 0; Step < MaxSteps; ++Step) {
        if (!Pointer->getType()->isPointerTy())
          break;
        if (unsigned Space = Pointer->getType()->getPointerAddressSpace())
          return Space;
        // What is passed by value is the thread's own copy.
        if (const auto *Param = dyn_cast<Argument>(Pointer);
            Param && Param->hasByValAttr())
          return ADDRESS_SPACE_LOCAL;
        const auto *Offset = dyn_cast<GetElementPtrInst>(Pointer);
        const Value *Base = Offset
                                ? Offset->getPointerOperand()
                                : getUnderlyingObject(Pointer, /*MaxLookup=*/1);
        if (std::exchange(Pointer, Base) == Base)
          break;
      }
      return ADDRESS_SPACE_GENERIC;
    }

    AliasResult alias(const MemoryLocation &A, const MemoryLocation &B,
                      AAQueryInfo &, const Instruction *) {
      auto IsDistinct = [](unsigned Space) {
        return Space == ADDRESS_SPACE_GLOBAL || Space == ADDRESS_SPACE_SHARED ||
               Space == ADDRESS_SPACE_LOCAL;
      };
      unsigned One = spaceOf(A.Ptr),
               Other = IsDistinct(One) ? spaceOf(B.Ptr) : One;
      return One != Other && IsDistinct(Other) ? AliasResult::NoAlias
                                               : AliasResult::MayAlias;
    }

    ModRefInfo getModRefInfoMask(const MemoryLocation &Place, AAQueryInfo &,
                                 bool) {
      return spaceOf(Place.Ptr) == ADDRESS_SPACE_CONST ? ModRefInfo::NoModRef
                                                       : ModRefInfo::ModRef;
    }

    bool invalidate(Function &, const PreservedAnalyses &,
                    FunctionAnalysisManager::Invalidator &) {
      return false;
    }
  };

  Result run(Function &, FunctionAnalysisManager &) { return Result(); }
  static AnalysisKey Key;
};

AnalysisKey MemoryKindsAA::Key;

template <typename... Analysis, typename Manager> void add(Manager &To) {
  (To.registerPass([] { return Analysis(); }), ...);
}

} // namespace

struct Analyses::Managers {
  PassInstrumentationCallbacks Callbacks;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraphs;
  ModuleAnalysisManager Modules;
};

Analyses::Analyses(TargetMachine &Machine, PassControl &Control)
    : All(std::make_unique<Managers>()) {
  auto &[Callbacks, Loops, Functions, CallGraphs, Modules] = *All;
  // `optnone` functions are left as they are.
  Callbacks.registerShouldRunOptionalPassCallback(
      [](StringRef, const Any &Unit) {
        const auto *const *F = any_cast<const Function *>(&Unit);
        return !F || !(*F)->hasOptNone();
      });
  Control.govern(Callbacks);
  auto Instrumentation = [this] {
    return PassInstrumentationAnalysis(&All->Callbacks);
  };
  Loops.registerPass(Instrumentation);
  Functions.registerPass(Instrumentation);
  CallGraphs.registerPass(Instrumentation);
  Modules.registerPass(Instrumentation);

  Modules.registerPass(
      [this] { return FunctionAnalysisManagerModuleProxy(All->Functions); });
  Modules.registerPass(
      [this] { return CGSCCAnalysisManagerModuleProxy(All->CallGraphs); });
  CallGraphs.registerPass(
      [this] { return ModuleAnalysisManagerCGSCCProxy(All->Modules); });
  Functions.registerPass(
      [this] { return CGSCCAnalysisManagerFunctionProxy(All->CallGraphs); });
  Functions.registerPass(
      [this] { return ModuleAnalysisManagerFunctionProxy(All->Modules); });
  Functions.registerPass(
      [this] { return LoopAnalysisManagerFunctionProxy(All->Loops); });
  Loops.registerPass(
      [this] { return FunctionAnalysisManagerLoopProxy(All->Functions); });

  add<InlineAdvisorAnalysis, LazyCallGraphAnalysis, ProfileSummaryAnalysis>(
      Modules);
  add<FunctionAnalysisManagerCGSCCProxy>(CallGraphs);
  add<ShouldRunExtraSimpleLoopUnswitch>(Loops);
  add<AssumptionAnalysis, BasicAA, BlockFrequencyAnalysis,
      BranchProbabilityAnalysis, CycleAnalysis, DemandedBitsAnalysis,
      DominatorTreeAnalysis, EphemeralValuesAnalysis, LastRunTrackingAnalysis,
      LazyValueAnalysis, LoopAnalysis, MemoryDependenceAnalysis, MemoryKindsAA,
      MemorySSAAnalysis, OptimizationRemarkEmitterAnalysis,
      PostDominatorTreeAnalysis, ScalarEvolutionAnalysis, ScopedNoAliasAA,
      ShouldNotRunFunctionPassesAnalysis, TargetLibraryAnalysis, TypeBasedAA,
      UniformityInfoAnalysis>(Functions);
  Functions.registerPass([&] { return Machine.getTargetIRAnalysis(); });
  Functions.registerPass([] {
    AAManager Aliasing;
    Aliasing.registerFunctionAnalysis<MemoryKindsAA>();
    Aliasing.registerFunctionAnalysis<BasicAA>();
    Aliasing.registerFunctionAnalysis<ScopedNoAliasAA>();
    Aliasing.registerFunctionAnalysis<TypeBasedAA>();
    return Aliasing;
  });
}

Analyses::~Analyses() = default;

ModuleAnalysisManager &Analyses::forModules() { return All->Modules; }

} // namespace ptxforge
