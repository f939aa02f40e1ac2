// Rust cannot spell an atomic with a scope, an atomic of floats, or arithmetic
// on bfloats. As inline PTX, the optimizer would know neither their address
// spaces nor their values. So the device crate calls functions that have no
// definition, and each becomes the instruction that its name stands for:
//
//   __ptxforge.TYPE.OPERATION(operands...)
//   __ptxforge.TYPE.atomic.OPERATION(ordering, scope, pointer, operands...)
//
// A value of a TYPE that Rust lacks travels as an integer of its size.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static Type *crateType(StringRef Name, IRBuilderBase &B) {
  bool IsPair = Name.consume_back("x2");
  Type *T = StringSwitch<Type *>(Name)
                .Cases({"u32", "i32"}, B.getInt32Ty())
                .Cases({"u64", "i64"}, B.getInt64Ty())
                .Case("f16", B.getHalfTy())
                .Case("bf16", B.getBFloatTy())
                .Case("f32", B.getFloatTy())
                .Case("f64", B.getDoubleTy())
                .Default(nullptr);
  return T && IsPair ? FixedVectorType::get(T, 2) : T;
}

/// The last choice is the strongest, and stands in where rustc's optimizer has
/// merged calls that differ.
template <typename T, size_t N>
static T chosenBy(const Value *Index, const T (&Choices)[N]) {
  const auto *Number = dyn_cast<ConstantInt>(Index);
  return Choices[Number ? Number->getLimitedValue(N - 1) : N - 1];
}

namespace {
/// Each method gives null if the call has another shape
/// than the crate's.
struct CrateCall {
  CrateCall(CallInst &Call, StringRef TypeName)
      : B(&Call), T(crateType(TypeName, B)), Args(Call.args()),
        Result(Call.getType()) {}

  bool fits(Type *Other) const { return CastInst::isBitCastable(Other, T); }

  /// Whether \p Count values of the type are left, which it then casts.
  bool takes(size_t Count) {
    if (Args.size() != Count ||
        !all_of(Args, [&](Value *Arg) { return fits(Arg->getType()); }))
      return false;
    for (Value *&Arg : Args)
      Arg = B.CreateBitCast(Arg, T);
    return true;
  }

  Value *arithmetic(StringRef Name);
  Value *narrow();
  Value *atomic(StringRef Name);

  IRBuilder<> B;
  Type *T;
  SmallVector<Value *> Args;
  Type *Result;
};
} // namespace

Value *CrateCall::narrow() {
  auto *Pair = dyn_cast<FixedVectorType>(T);
  if (Args.size() != (Pair ? 2 : 1) ||
      !all_of(Args, [](Value *Arg) { return Arg->getType()->isFloatTy(); }))
    return nullptr;
  Value *Wide = Args[0];
  if (Pair)
    Wide = B.CreateInsertElement(B.CreateVectorSplat(2, Wide), Args[1], 1);
  return B.CreateFPCast(Wide, T);
}

Value *CrateCall::arithmetic(StringRef Name) {
  if (!T->isFPOrFPVectorTy())
    return nullptr;
  if (Name == "widen")
    return !T->isVectorTy() && Result->isFloatTy() && takes(1)
               ? B.CreateFPCast(Args[0], Result)
               : nullptr;
  if (!fits(Result))
    return nullptr;
  if (Name == "narrow")
    return narrow();
  if (Name == "fma")
    return takes(3) ? B.CreateIntrinsic(Intrinsic::fma, T, Args) : nullptr;
  if (!takes(2))
    return nullptr;
  if (Name == "min" || Name == "max")
    return B.CreateIntrinsic(
        Name == "min" ? Intrinsic::minimumnum : Intrinsic::maximumnum, T, Args);
  for (auto Opcode : {Instruction::FAdd, Instruction::FSub, Instruction::FMul})
    if (Name == Instruction::getOpcodeName(Opcode))
      return B.CreateBinOp(Opcode, Args[0], Args[1]);
  return nullptr;
}

Value *CrateCall::atomic(StringRef Name) {
  using enum AtomicOrdering;
  bool IsFence = Name == "fence";
  if (Args.size() < (IsFence ? 2 : 3) ||
      !(IsFence || Args[2]->getType()->isPointerTy()) ||
      !(IsFence || Name == "store" ? Result->isVoidTy() : fits(Result)))
    return nullptr;
  AtomicOrdering Order =
      chosenBy(Args[0], {Monotonic, Acquire, Release, AcquireRelease,
                         SequentiallyConsistent});
  SyncScope::ID Scope = B.getContext().getOrInsertSyncScopeID(
      chosenBy<StringRef>(Args[1], {"block", "cluster", "device"}));
  // The crate panics at an ordering that an operation lacks, but may name it in
  // a branch that is never taken.
  auto Unless = [&](ArrayRef<AtomicOrdering> Lacking) {
    return is_contained(Lacking, Order) ? SequentiallyConsistent : Order;
  };
  if (IsFence)
    return B.CreateFence(Unless(Monotonic), Scope);

  Value *Pointer = Args[2];
  Args.erase(Args.begin(), Args.begin() + 3);
  Align Size(T->getPrimitiveSizeInBits() / 8);
  if (Name == "load" && takes(0)) {
    LoadInst *Load = B.CreateAlignedLoad(T, Pointer, Size);
    Load->setAtomic(Unless({Release, AcquireRelease}), Scope);
    return Load;
  }
  if (Name == "store" && takes(1)) {
    StoreInst *Store = B.CreateAlignedStore(Args[0], Pointer, Size);
    Store->setAtomic(Unless({Acquire, AcquireRelease}), Scope);
    return Store;
  }
  if (Name == "cmpxchg" && T->isIntegerTy() && takes(2))
    return B.CreateExtractValue(
        B.CreateAtomicCmpXchg(
            Pointer, Args[0], Args[1], Size, Order,
            AtomicCmpXchgInst::getStrongestFailureOrdering(Order), Scope),
        0);
  for (unsigned Each = 0; Each <= AtomicRMWInst::LAST_BINOP; ++Each) {
    auto Operation = static_cast<AtomicRMWInst::BinOp>(Each);
    if (Name != AtomicRMWInst::getOperationName(Operation) ||
        !(AtomicRMWInst::isFPOperation(Operation) ? T->isFPOrFPVectorTy()
                                                  : T->isIntegerTy()) ||
        !takes(1))
      continue;
    AtomicRMWInst *Update =
        B.CreateAtomicRMW(Operation, Pointer, Args[0], Size, Order, Scope);
    // As CUDA's, the crate's addition may flush subnormals.
    if (Operation == AtomicRMWInst::FAdd)
      Update->setMetadata("atomic.ignore.denormal.mode",
                          MDNode::get(B.getContext(), {}));
    return Update;
  }
  return nullptr;
}

/// What is not understood stays, and is reported as an undefined symbol.
static void lowerCrateCall(CallInst &Call, StringRef Name) {
  auto [TypeName, Operation] = Name.split('.');
  CrateCall Parts(Call, TypeName);
  if (!Parts.T)
    return;
  Value *Lowered = Operation.consume_front("atomic.")
                       ? Parts.atomic(Operation)
                       : Parts.arithmetic(Operation);
  if (Lowered)
    replaceAndErase(Call, Call.getType()->isVoidTy()
                              ? nullptr
                              : Parts.B.CreateBitCast(Lowered, Call.getType()));
}

void lowerCrateCalls(Module &M, PassContext &) {
  for (Function &F : M) {
    StringRef Name = F.getName();
    if (!F.isDeclaration() || !Name.consume_front("__ptxforge."))
      continue;
    for (CallInst *Call : callsOf(F))
      if (Call->getModule() == &M)
        lowerCrateCall(*Call, Name);
  }
}

} // namespace ptxforge
