// Reduces atomics to those that PTX has an instruction for. Any other
// read-modify-write becomes a loop around a compare-exchange of the same
// ordering and scope, and a compare-exchange of a byte becomes a loop around
// one of the word that holds it. LLVM's AtomicExpand does the like, but too
// late for select-atomics to see the result.

#include "passes/Passes.h"
#include "passes/utils/Atomics.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"
#include <cmath>

using namespace llvm;

namespace ptxforge {

static bool isNative(const AtomicRMWInst &Rmw, const Gpu &G) {
  Type *T = Rmw.getType();
  uint64_t Bits = Rmw.getDataLayout().getTypeSizeInBits(T);
  switch (Rmw.getOperation()) {
  case AtomicRMWInst::Xchg:
    return Bits >= 32;
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
  case AtomicRMWInst::And:
  case AtomicRMWInst::Or:
  case AtomicRMWInst::Xor:
  case AtomicRMWInst::Max:
  case AtomicRMWInst::Min:
  case AtomicRMWInst::UMax:
  case AtomicRMWInst::UMin:
    return Bits == 32 || Bits == 64;
  case AtomicRMWInst::UIncWrap:
  case AtomicRMWInst::UDecWrap:
    return Bits == 32;
  case AtomicRMWInst::FAdd:
    if (T->getScalarType()->is16bitFPTy())
      return Bits <= 32 && (T->getScalarType()->isHalfTy() || G.addsBFloats());
    return T->isFloatTy() || T->isDoubleTy();
  default:
    return false;
  }
}

namespace {
/// A loop in place of an atomic instruction: `Expected` starts as a relaxed
/// load, and is then whatever the last compare-exchange found.
class RetryLoop {
public:
  RetryLoop(Instruction &I, Value *Pointer, Type *Word)
      : B(&I), Original(I), Pointer(Pointer),
        Scope(getAtomicSyncScopeID(&I).value_or(SyncScope::System)) {
    LoadInst *Guess = B.CreateLoad(Word, Pointer);
    Guess->setAlignment(Align(Word->getIntegerBitWidth() / 8));
    Guess->setAtomic(AtomicOrdering::Monotonic, Scope);
    BasicBlock *Before = I.getParent();
    Body = Before->splitBasicBlock(&I);
    After = Body->splitBasicBlock(&I);
    Body->getTerminator()->eraseFromParent();
    B.SetInsertPoint(Body);
    Expected = B.CreatePHI(Word, 2);
    Expected->addIncoming(Guess, Before);
  }

  /// Returns the value found, and whether it was replaced.
  std::pair<Value *, Value *> exchange(Value *Old, Value *New) {
    AtomicOrdering Order = Atomic(Original).Ordering;
    Value *Pair = B.CreateAtomicCmpXchg(
        Pointer, Old, New, MaybeAlign(), Order,
        AtomicCmpXchgInst::getStrongestFailureOrdering(Order), Scope);
    Value *Found = B.CreateExtractValue(Pair, 0);
    Expected->addIncoming(Found, Body);
    return {Found, B.CreateExtractValue(Pair, 1)};
  }

  void finish(Value *Done, Value *Result) {
    B.CreateCondBr(Done, After, Body);
    replaceAndErase(Original, Result);
  }

  IRBuilder<> B;
  PHINode *Expected;

private:
  Instruction &Original;
  Value *Pointer;
  SyncScope::ID Scope;
  BasicBlock *Body, *After;
};

/// Where a value lies in the word that is exchanged for it.
struct Field {
  Field(Instruction &I, const Atomic &A)
      : Pointer(A.Pointer->get()), ValueType(A.ValueType) {
    IRBuilder<> B(&I);
    Bits = Word = B.getIntNTy(I.getDataLayout().getTypeSizeInBits(ValueType));
    if (Bits->getBitWidth() >= 16)
      return;
    Word = B.getInt32Ty();
    assert(Bits->getBitWidth() == 8 && "only a byte is narrower than atom.cas");
    Value *Offset = B.CreateAnd(B.CreatePtrToInt(Pointer, B.getInt64Ty()), 3);
    Shift = B.CreateShl(B.CreateTrunc(Offset, Word), 3);
    Pointer = B.CreatePtrAdd(Pointer, B.CreateNeg(Offset));
  }

  Value *extract(IRBuilderBase &B, Value *Whole) const {
    if (Shift)
      Whole = B.CreateTrunc(B.CreateLShr(Whole, Shift), Bits);
    return B.CreateBitOrPointerCast(Whole, ValueType);
  }

  Value *insert(IRBuilderBase &B, Value *Whole, Value *Part) const {
    Part = B.CreateBitOrPointerCast(Part, Bits);
    if (!Shift)
      return Part;
    Value *Rest =
        B.CreateAnd(Whole, B.CreateNot(B.CreateShl(B.getInt32(0xff), Shift)));
    return B.CreateOr(Rest, B.CreateShl(B.CreateZExt(Part, Word), Shift));
  }

  Value *Pointer;
  Type *ValueType;
  IntegerType *Bits, *Word;
  Value *Shift = nullptr;
};
} // namespace

static void expandRmw(AtomicRMWInst &Rmw) {
  Field Place(Rmw, Atomic(Rmw));
  RetryLoop Loop(Rmw, Place.Pointer, Place.Word);
  IRBuilderBase &B = Loop.B;
  auto Update = [&](Value *Word) {
    return Place.insert(B, Word,
                        buildAtomicRMWValue(Rmw.getOperation(), B,
                                            Place.extract(B, Word),
                                            Rmw.getValOperand()));
  };
  auto [Found, Done] = Loop.exchange(Loop.Expected, Update(Loop.Expected));
  // If the update would not change what a failed exchange found, that exchange
  // has done all that is needed, unless it had to release.
  if (!isReleaseOrStronger(Rmw.getOrdering()))
    Done = B.CreateOr(Done, B.CreateICmpEQ(Update(Found), Found));
  Loop.finish(Done, Place.extract(B, Found));
}

static void expandByteExchange(AtomicCmpXchgInst &Cas) {
  Field Place(Cas, Atomic(Cas));
  RetryLoop Loop(Cas, Place.Pointer, Place.Word);
  IRBuilderBase &B = Loop.B;
  Value *Old = Place.insert(B, Loop.Expected, Cas.getCompareOperand());
  auto [Found, Stored] = Loop.exchange(
      Old, Place.insert(B, Loop.Expected, Cas.getNewValOperand()));
  Value *Byte = Place.extract(B, Found);
  Value *Result = B.CreateInsertValue(PoisonValue::get(Cas.getType()), Byte, 0);
  Result = B.CreateInsertValue(Result, Stored, 1);
  // Only a change to a neighbouring byte is a reason to try again.
  Loop.finish(B.CreateOr(Stored, B.CreateICmpNE(Byte, Cas.getCompareOperand())),
              Result);
}

/// In global memory, atom.add.f32 flushes subnormals. That cannot show when the
/// addend is at least 2^-100: a subnormal is then less than half its last
/// place, and the sum is zero or normal. A smaller addend takes the loop.
static void keepSubnormals(AtomicRMWInst &Add) {
  IRBuilder<> B(&Add);
  Value *IsTiny = B.CreateFCmpOLT(
      B.CreateUnaryIntrinsic(Intrinsic::fabs, Add.getValOperand()),
      ConstantFP::get(Add.getType(), 0x1p-100));
  expandRmw(*cast<AtomicRMWInst>(copyUnder(IsTiny, Add)));
}

static bool mayLoseSubnormals(const AtomicRMWInst &Rmw) {
  const auto *Addend = dyn_cast<ConstantFP>(Rmw.getValOperand());
  return Rmw.getOperation() == AtomicRMWInst::FAdd &&
         Rmw.getType()->isFloatTy() &&
         !Rmw.hasMetadata("atomic.ignore.denormal.mode") &&
         Rmw.getPointerAddressSpace() != NVPTXAS::ADDRESS_SPACE_SHARED &&
         Rmw.getFunction()->getDenormalMode(APFloat::IEEEsingle()) ==
             DenormalMode::getIEEE() &&
         !(Addend &&
           std::fabs(Addend->getValue().convertToFloat()) >= 0x1p-100);
}

void expandAtomics(Module &M, PassContext &Ctx) {
  // From the last, so that each split of a block moves few instructions.
  SmallVector<Instruction *> Atomics = findAtomics(M);
  for (Instruction *I : reverse(Atomics)) {
    if (auto *Rmw = dyn_cast<AtomicRMWInst>(I)) {
      if (!isNative(*Rmw, Ctx.TheTarget.gpu()))
        expandRmw(*Rmw);
      else if (mayLoseSubnormals(*Rmw))
        keepSubnormals(*Rmw);
    } else if (auto *Cas = dyn_cast<AtomicCmpXchgInst>(I)) {
      if (Cas->getNewValOperand()->getType()->isIntegerTy(8))
        expandByteExchange(*Cas);
    }
  }
}

} // namespace ptxforge
