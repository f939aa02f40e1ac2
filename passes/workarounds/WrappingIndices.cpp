// SLSR makes one address of another if their indices differ by a known amount.
// It works that out before their signs are extended, so it is wrong if one of
// them wraps. LLVM's pull request 204278 mends that.
//
// What may wrap is frozen, and is then just a number to it.

#include "passes/Passes.h"
#include "target/backend/Compat.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ptxforge {

static bool keepsSign(const Instruction &I) {
  // The distance of two indices must fit their type too.
  if (I.getType()->getScalarSizeInBits() < 32 ||
      any_of(I.operand_values(), [](const Value *V) {
        return isa<ConstantInt>(V) &&
               !cast<ConstantInt>(V)->getValue().isSignedIntN(24);
      }))
    return false;
  if (const auto *Or = dyn_cast<PossiblyDisjointInst>(&I))
    return Or->isDisjoint();
  return isa<BinaryOperator>(I) && isa<OverflowingBinaryOperator>(I) &&
         I.hasNoSignedWrap();
}

bool hideWrappingIndices(Function &F, AnalysisManager<Function> &) {
  if (!OverlooksWrapping)
    return false;
  SmallSetVector<Use *, 16> Terms;
  for (Instruction &I : instructions(F))
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
      for (Use &Index : Address->indices()) {
        if (auto *Extension = dyn_cast<SExtInst>(Index))
          Terms.insert(&Extension->getOperandUse(0));
        else if (Index->getType()->getScalarSizeInBits() < 64)
          Terms.insert(&Index);
      }

  DenseMap<Instruction *, Value *> Hidden;
  for (size_t Next = 0; Next < Terms.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Terms[Next]->get());
    if (!I || isa<FreezeInst, LoadInst>(I))
      continue;
    if (keepsSign(*I)) {
      Terms.insert_range(make_pointer_range(I->operands()));
      continue;
    }
    Value *&Frozen = Hidden[I];
    if (!Frozen)
      Frozen = new FreezeInst(I, "", I->getInsertionPointAfterDef().value());
    *Terms[Next] = Frozen;
  }
  return !Hidden.empty();
}

} // namespace ptxforge
