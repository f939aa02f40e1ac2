#include "passes/utils/Divergence.h"
#include "passes/utils/Intrinsics.h"
#include "target/backend/Compat.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/TargetTransformInfoImpl.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PassInstrumentation.h"

using namespace llvm;

namespace ptxforge {

bool readsBlockWideRegister(const Value &V) {
  return registerReadBy(V) != SpecialRegister::None && !readsThreadRegister(V);
}

bool readsThreadRegister(const Value &V) {
  return is_contained({SpecialRegister::ThreadIndex, SpecialRegister::Lane},
                      registerReadBy(V));
}

namespace {
class Sources final
    : public WithDivergenceSources<TargetTransformInfoImplCRTPBase<Sources>> {
public:
  Sources(const DataLayout &DL, function_ref<bool(const Value &)> IsSource)
      : WithDivergenceSources(DL), IsSource(IsSource) {}

  bool hasBranchDivergence(const Function *) const override { return true; }
  bool isSource(const Value &V) const override { return IsSource(V); }

private:
  function_ref<bool(const Value &)> IsSource;
};
} // namespace

DenseSet<const Value *>
findDivergent(Function &F, function_ref<bool(const Value &)> IsSource) {
  FunctionAnalysisManager Analyses;
  Analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  Analyses.registerPass([] { return DominatorTreeAnalysis(); });
  Analyses.registerPass([] { return CycleAnalysis(); });
  Analyses.registerPass([&] {
    return TargetIRAnalysis([&](const Function &) {
      return TargetTransformInfo(
          std::make_unique<const Sources>(F.getDataLayout(), IsSource));
    });
  });
  UniformityInfo Uniformity = UniformityInfoAnalysis().run(F, Analyses);

  DenseSet<const Value *> Divergent;
  for (Argument &Arg : F.args())
    if (IsSource(Arg))
      Divergent.insert(&Arg);
  for (Instruction &I : instructions(F))
    if (I.isTerminator() && !isa<ReturnInst>(I)
            ? Uniformity.hasDivergentTerminator(*I.getParent())
            : isDivergentAtDef(Uniformity, I))
      Divergent.insert(&I);
  return Divergent;
}

Value *emitVote(Value *Test, IRBuilderBase &B) {
  return B.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_red_and_aligned_all,
                           {B.getInt32(0), Test});
}

} // namespace ptxforge
