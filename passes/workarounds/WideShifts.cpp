// LLVM's backend shifts 128 bits with shifts of 64 whose counts may be 64 or
// more. PTX defines those, but the backend's own later folds take them never to
// happen. No version is known to be free of this.
//
// Here each word is shifted by less than 64, and the words are then chosen.

#include "passes/Passes.h"
#include "passes/utils/BackendFaults.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

static void splitShift(Instruction &Shift) {
  IRBuilder<> B(&Shift);
  Type *Whole = Shift.getType()->getWithNewBitWidth(128);
  Type *Word = Whole->getWithNewBitWidth(64);
  bool IsLeft = Shift.getOpcode() == Instruction::Shl;
  bool IsSigned = Shift.isArithmeticShift();

  Value *Bits = B.CreateIntCast(Shift.getOperand(0), Whole, IsSigned);
  Value *Low = B.CreateTrunc(Bits, Word);
  Value *High = B.CreateTrunc(B.CreateLShr(Bits, 64), Word);
  Value *Count =
      B.CreateTrunc(Shift.getOperand(1), Whole->getWithNewBitWidth(32));
  Value *Crosses = B.CreateIsNotNull(B.CreateAnd(Count, 64));
  Value *Within = B.CreateZExt(B.CreateAnd(Count, 63), Word);
  Value *Rest = B.CreateZExt(B.CreateAnd(B.CreateNot(Count), 63), Word);

  // Bits move out of one word and into the other.
  Value *&Giver = IsLeft ? Low : High, *&Taker = IsLeft ? High : Low;
  Value *Carried = IsLeft ? B.CreateLShr(B.CreateLShr(Giver, 1), Rest)
                          : B.CreateShl(B.CreateShl(Giver, 1), Rest);
  Value *Kept =
      IsLeft ? B.CreateShl(Taker, Within) : B.CreateLShr(Taker, Within);
  Value *Moved =
      B.CreateBinOp(cast<BinaryOperator>(Shift).getOpcode(), Giver, Within);
  Value *Fill =
      IsSigned ? B.CreateAShr(Giver, 63) : Constant::getNullValue(Word);
  Taker = B.CreateSelect(Crosses, Moved, B.CreateOr(Kept, Carried));
  Giver = B.CreateSelect(Crosses, Fill, Moved);

  Value *Upper = B.CreateShl(B.CreateZExt(High, Whole), 64);
  Bits = B.CreateOr(Upper, B.CreateZExt(Low, Whole));
  replaceAndErase(Shift, B.CreateTrunc(Bits, Shift.getType()));
}

void splitWideShifts(Module &M, PassContext &) {
  for (Instruction *Shift : findInstructions(M, isDoubleWordShift))
    splitShift(*Shift);
}

} // namespace ptxforge
