// Rust works on u8 and u16 as they are, where C promotes them. A GPU's
// registers have 32 bits, and ptxas clears the upper ones of such a value anew
// for each comparison. So what is compared is worked out in 32 bits, with zeros
// above, and only an operation that can carry into those needs a mask.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool isByteOrHalf(const Value *V) {
  return V->getType()->isIntegerTy(8) || V->getType()->isIntegerTy(16);
}

/// Whether \p I needs to know the upper bits of short operands.
static bool readsAsUnsigned(const Instruction &I) {
  if (!I.getNumOperands() || !isByteOrHalf(I.getOperand(0)))
    return false;
  if (const auto *Compare = dyn_cast<ICmpInst>(&I))
    return !Compare->isSigned();
  return isa<ZExtInst>(I) ||
         is_contained({Instruction::LShr, Instruction::UDiv, Instruction::URem},
                      I.getOpcode()) ||
         intrinsicOf(I) == Intrinsic::umin || intrinsicOf(I) == Intrinsic::umax;
}

static bool mayCarry(const Instruction &I) {
  return isa<TruncInst>(I) || isa<OverflowingBinaryOperator>(I);
}

static bool canWiden(const Instruction &I) {
  return readsAsUnsigned(I) ||
         (isByteOrHalf(&I) && (isa<PHINode, SelectInst, ZExtInst>(I) ||
                               I.isBitwiseLogicOp() || mayCarry(I)));
}

/// What reads short values as unsigned, and what those are made of.
static SmallPtrSet<Instruction *, 32> findWanted(Function &F) {
  SmallVector<Instruction *> Pending;
  for (BasicBlock &BB : F)
    append_range(Pending,
                 make_pointer_range(make_filter_range(BB, readsAsUnsigned)));
  SmallPtrSet<Instruction *, 32> Wanted(from_range, Pending);
  while (!Pending.empty())
    for (Value *V : Pending.pop_back_val()->operands())
      if (auto *I = dyn_cast<Instruction>(V);
          I && isByteOrHalf(I) && canWiden(*I) && Wanted.insert(I).second)
        Pending.push_back(I);
  return Wanted;
}

/// \p V with zeros above, as near to where it is made as can be.
static Value *wordOf(Value *V, Function &F, DenseMap<Value *, Value *> &Words) {
  Value *&Word = Words[V];
  if (!Word) {
    IRBuilder<> B(&*F.front().getFirstNonPHIOrDbgOrAlloca());
    if (auto *I = dyn_cast<Instruction>(V))
      B.SetInsertPoint(*I->getInsertionPointAfterDef());
    Word = B.CreateZExt(V, B.getInt32Ty());
  }
  return Word;
}

static Value *widen(Instruction &I, DenseMap<Value *, Value *> &Words) {
  IRBuilder<> B(&I);
  auto Operand = [&](unsigned Index) {
    Value *V = I.getOperand(Index);
    return isByteOrHalf(V) ? wordOf(V, *I.getFunction(), Words) : V;
  };
  Type *Word = B.getInt32Ty();
  if (isa<PHINode>(I))
    return B.CreatePHI(Word, I.getNumOperands());
  if (isa<SelectInst>(I))
    return B.CreateSelect(Operand(0), Operand(1), Operand(2));
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    return B.CreateICmp(Compare->getPredicate(), Operand(0), Operand(1));
  if (isa<ZExtInst>(I))
    return B.CreateZExtOrTrunc(Operand(0),
                               isByteOrHalf(&I) ? Word : I.getType());
  if (Intrinsic::ID ID = intrinsicOf(I))
    return B.CreateBinaryIntrinsic(ID, Operand(0), Operand(1));
  Value *Result = isa<TruncInst>(I)
                      ? B.CreateZExtOrTrunc(Operand(0), Word)
                      : B.CreateBinOp(cast<BinaryOperator>(I).getOpcode(),
                                      Operand(0), Operand(1));
  return mayCarry(I) && !I.hasNoUnsignedWrap()
             ? B.CreateAnd(Result, maxUIntN(I.getType()->getIntegerBitWidth()))
             : Result;
}

static void widenIn(Function &F) {
  auto Wanted = findWanted(F);
  if (Wanted.empty())
    return;
  DenseMap<Value *, Value *> Words;
  SmallVector<Instruction *> Done;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *BB)
      if (Wanted.contains(&I))
        Done.push_back(&I);
  for (Instruction *I : Done) {
    Value *Word = widen(*I, Words);
    Words[I] = Word;
  }
  for (Instruction *I : Done)
    if (auto *Phi = dyn_cast<PHINode>(I))
      for (auto [V, From] : zip(Phi->incoming_values(), Phi->blocks())) {
        Value *Word = wordOf(V, F, Words);
        cast<PHINode>(Words[Phi])->addIncoming(Word, From);
      }
  SmallVector<WeakTrackingVH> Results(
      map_range(Done, [&](Instruction *I) { return Words[I]; }));
  for (auto [I, Result] : zip(Done, Results)) {
    IRBuilder<> B(I->getParent(), *I->getInsertionPointAfterDef());
    replaceAndErase(*I, B.CreateTrunc(Result, I->getType()));
  }
}

void widenBytes(Module &M, PassContext &Ctx) {
  if (Ctx.Options.optimizes())
    for (Function &F : M)
      if (!F.hasOptSize())
        widenIn(F);
}

} // namespace ptxforge
