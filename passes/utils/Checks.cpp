#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// The `unreachable` that \p BB leads straight to, if there is one.
static const Instruction *endOf(const BasicBlock &BB) {
  constexpr unsigned MaxSteps = 8;
  const BasicBlock *Step = &BB;
  for (unsigned Count = 0; Step && Count < MaxSteps; ++Count) {
    if (isa<UnreachableInst>(Step->getTerminator()))
      return Step->getTerminator();
    Step = Step->getUniqueSuccessor();
  }
  return nullptr;
}

bool isDeadEnd(const BasicBlock &BB) { return endOf(BB); }

bool isTrap(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call)
    return false;
  const auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand());
  return Asm ? Asm->getAsmString().trim() == "trap;"
             : Call->getIntrinsicID() == Intrinsic::trap;
}

bool canPartWarp(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return !isConvergent(I) || isHalt(I) ||
         (Call->doesNotReturn() && Call->hasFnAttr(Attribute::Cold));
}

bool isInvisible(const Instruction &I) {
  auto OnStack = [](const Value *Pointer) {
    return isa<AllocaInst>(getUnderlyingObject(Pointer));
  };
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return Store->isSimple() && OnStack(Store->getPointerOperand());
  if (const auto *Copy = dyn_cast<MemIntrinsic>(&I))
    return !Copy->isVolatile() && OnStack(Copy->getRawDest());
  if (isConvergent(I))
    return false;
  return !I.mayHaveSideEffects() || isAssumeLikeIntrinsic(&I);
}

bool isHalt(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && (isTrap(I) || Call->hasFnAttr(HaltAttribute));
}

bool Check::traps() const {
  const Instruction *Last = endOf(*failed())->getPrevNode();
  return Last && isHalt(*Last);
}

BasicBlock *Check::passed() const { return Branch->getSuccessor(!PassesOn); }

BasicBlock *Check::failed() const { return Branch->getSuccessor(PassesOn); }

bool Check::precedesAllUses(const Instruction &I) const {
  SmallVector<const BasicBlock *, 4> Others = {Branch->getParent()};
  for (BasicBlock *BB = failed(); BB; BB = BB->getUniqueSuccessor())
    Others.push_back(BB);
  return none_of(I.uses(), [&](const Use &U) {
    return is_contained(Others, placeOf(U)->getParent());
  });
}

std::optional<Check> findCheck(BasicBlock &BB) {
  auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
  if (!Branch || !Branch->isConditional())
    return std::nullopt;
  bool PassesOn = isDeadEnd(*Branch->getSuccessor(1));
  if (PassesOn == isDeadEnd(*Branch->getSuccessor(0)))
    return std::nullopt;

  constexpr size_t MaxTerms = 64;
  Check Found{Branch, PassesOn, {}};
  SmallVector<Value *> Pending = {Branch->getCondition()};
  while (!Pending.empty()) {
    Value *Term = Pending.pop_back_val(), *Left = nullptr, *Right = nullptr;
    if (Pending.size() + Found.Terms.size() < MaxTerms &&
        (PassesOn ? match(Term, m_LogicalAnd(m_Value(Left), m_Value(Right)))
                  : match(Term, m_LogicalOr(m_Value(Left), m_Value(Right)))))
      Pending.append({Right, Left});
    else
      Found.Terms.push_back(Term);
  }
  return Found;
}

bool checksCounter(const Loop &L, ScalarEvolution &SE) {
  auto IsData = [&](Value *V) {
    return !SE.isSCEVable(V->getType()) ||
           SCEVExprContains(SE.getSCEV(V), [&](const SCEV *Part) {
             return isa<SCEVUnknown>(Part) && !SE.isLoopInvariant(Part, &L);
           });
  };
  return any_of(L.blocks(), [&](BasicBlock *BB) {
    std::optional<Check> C = findCheck(*BB);
    return C && any_of(C->Terms, [&](Value *Term) {
             auto *Compare = dyn_cast<CmpInst>(Term);
             return !L.isLoopInvariant(Term) &&
                    (!Compare || none_of(Compare->operands(), IsData));
           });
  });
}

bool isFallback(const Loop *L) {
  return L && getBooleanLoopAttribute(L, FallbackLoopTag);
}

} // namespace ptxforge
