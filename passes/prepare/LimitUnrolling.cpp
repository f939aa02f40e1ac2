// `#pragma unroll` on the main loop of a matrix product asks for more code than
// the instruction cache holds, which takes ptxas minutes. Like nvcc, we unroll
// such a loop only in part, unless that would leave an array on the stack.
//
// The time to unroll a loop grows with the square of the count, so a count in a
// pragma has a cap too, far beyond where more copies make a loop faster.

#include "passes/Passes.h"
#include "passes/prepare/Frontends.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

/// Such an array may be the caller's, if the function is yet to be inlined.
static bool mayIndexStack(const Instruction &I) {
  const auto *Address = dyn_cast<GetElementPtrInst>(&I);
  if (!Address || Address->hasAllConstantIndices())
    return false;
  const Value *Object = getUnderlyingObject(Address, /*MaxLookup=*/0);
  return isa<AllocaInst>(Object) ||
         (isa<Argument>(Object) && !I.getFunction()->hasKernelCallingConv());
}

/// Unrolling folds away most of what counts and indexes, and puts what is on
/// the stack into registers.
static bool becomesCode(const Instruction &I) {
  if (!isa<LoadInst, StoreInst, CallInst, FPMathOperator>(I) || isa<PHINode>(I))
    return false;
  return none_of(I.operand_values(), [](const Value *Operand) {
    return Operand->getType()->isPointerTy() &&
           isa<AllocaInst>(getUnderlyingObject(Operand));
  });
}

static void capCount(MDNode *LoopID) {
  constexpr uint64_t MostCopies = 1024;
  if (!LoopID)
    return;
  for (auto [Index, Operand] : enumerate(LoopID->operands())) {
    auto *Hint = dyn_cast_or_null<MDTuple>(Operand);
    if (!Hint || Hint->getNumOperands() != 2 ||
        !Hint->getOperand(0).equalsStr("llvm.loop.unroll.count"))
      continue;
    auto *Count =
        mdconst::dyn_extract_or_null<ConstantInt>(Hint->getOperand(1));
    if (Count && Count->getValue().ugt(MostCopies))
      LoopID->replaceOperandWith(
          Index, MDNode::get(Hint->getContext(),
                             {Hint->getOperand(0),
                              ConstantAsMetadata::get(ConstantInt::get(
                                  Count->getType(), MostCopies))}));
  }
}

void capUnrollCounts(Module &M, PassContext &) {
  for (Function &F : M)
    for (BasicBlock &BB : F)
      capCount(BB.getTerminator()->getMetadata(LLVMContext::MD_loop));
}

void limitUnrolling(Loop &L, ScalarEvolution &Evolution) {
  capCount(L.getLoopID());
  if (!findOptionMDForLoop(&L, "llvm.loop.unroll.enable"))
    return;
  uint64_t Trips = Evolution.getSmallConstantTripCount(&L), Size = 0;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block) {
      if (mayIndexStack(I))
        return;
      Size += becomesCode(I);
    }
  if (Trips * Size <= CachedInstructions)
    return;

  uint64_t Count = std::max<uint64_t>(CachedInstructions / 4 / Size, 1);
  while (Trips % Count != 0)
    --Count;
  IRBuilder<> B(L.getHeader());
  MDNode *Hint = MDNode::get(
      B.getContext(), {MDString::get(B.getContext(), "llvm.loop.unroll.count"),
                       ConstantAsMetadata::get(B.getInt32(Count))});
  L.setLoopID(makePostTransformationMetadata(B.getContext(), L.getLoopID(),
                                             {"llvm.loop.unroll."}, {Hint}));
}

} // namespace ptxforge
