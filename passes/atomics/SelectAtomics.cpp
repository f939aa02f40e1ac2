// LLVM 22's backend drops the ordering and the scope of atomicrmw, and aborts
// on a compiler fence. So every atomic is written here as inline PTX, by the
// table in docs/memory-model.md. Run expand-atomics first.

#include "passes/Passes.h"
#include "passes/utils/Atomics.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace ptxforge {

static StringRef semantics(const Instruction &I, AtomicOrdering Ordering) {
  switch (Ordering) {
  case AtomicOrdering::Acquire:
    return "acquire";
  case AtomicOrdering::Release:
    return "release";
  case AtomicOrdering::AcquireRelease:
    return "acq_rel";
  case AtomicOrdering::SequentiallyConsistent: // After a fence.sc.
    return isa<StoreInst>(I) ? "relaxed" : "acquire";
  default:
    return "relaxed";
  }
}

static StringRef stateSpace(const Value *Pointer) {
  switch (Pointer->getType()->getPointerAddressSpace()) {
  case ADDRESS_SPACE_GLOBAL:
    return ".global";
  case ADDRESS_SPACE_SHARED:
    return ".shared";
  case ADDRESS_SPACE_SHARED_CLUSTER:
    return ".shared::cluster";
  default:
    return "";
  }
}

/// The operation and the letter of its type.
static StringRef operation(const AtomicRMWInst &Rmw) {
  switch (Rmw.getOperation()) {
  case AtomicRMWInst::Xchg:
    return "exch.b";
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
    return "add.u";
  case AtomicRMWInst::And:
    return "and.b";
  case AtomicRMWInst::Or:
    return "or.b";
  case AtomicRMWInst::Xor:
    return "xor.b";
  case AtomicRMWInst::Max:
    return "max.s";
  case AtomicRMWInst::Min:
    return "min.s";
  case AtomicRMWInst::UMax:
    return "max.u";
  case AtomicRMWInst::UMin:
    return "min.u";
  case AtomicRMWInst::UIncWrap:
    return "inc.u";
  case AtomicRMWInst::UDecWrap:
    return "dec.u";
  case AtomicRMWInst::FAdd:
    if (Type *T = Rmw.getType()->getScalarType(); T->is16bitFPTy())
      return T->isHalfTy() ? "add.noftz.f" : "add.noftz.bf";
    return "add.f";
  default:
    reportFatalInternalError("an atomic operation was not expanded");
  }
}

static std::string constraint(const Type *Register) {
  // A pointer has no size of its own, and is always 64 bits.
  switch (Register->getScalarSizeInBits()) {
  case 16:
    return "h";
  case 32:
    return "r";
  case 128:
    return "q";
  default:
    return "l";
  }
}

static Value *inlinePtx(IRBuilderBase &B, const Twine &Text, Type *Result,
                        ArrayRef<Value *> Args = {}) {
  std::string Constraints =
      Result->isVoidTy() ? "" : "=" + constraint(Result) + ",";
  SmallVector<Type *> Params;
  for (Value *Arg : Args) {
    Params.push_back(Arg->getType());
    Constraints += constraint(Arg->getType()) + ",";
  }
  return B.CreateCall(InlineAsm::get(FunctionType::get(Result, Params, false),
                                     Text.str(), Constraints + "~{memory}",
                                     /*hasSideEffects=*/true),
                      Args);
}

/// Whether a thread that runs \p F may pass a fence, there or afterwards.
static bool mayMeetFence(Function &F) {
  return !isKernel(F) || any_of(instructions(F), [](Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      return isa<FenceInst>(I);
    if (!isa<IntrinsicInst>(I) && !Call->isInlineAsm())
      return !isHalt(I);
    StringRef Name = Call->getCalledOperand()->getName();
    return Name.contains("fence") || Name.contains("membar") ||
           spells(I, {"fence", "membar", "call"});
  });
}

/// Whether \p Rmw can do without its read, if no fence makes that acquire.
static bool needsNoRead(const AtomicRMWInst &Rmw) {
  return Rmw.use_empty() && Rmw.getOperation() != AtomicRMWInst::Xchg &&
         !isAcquireOrStronger(Rmw.getOrdering());
}

static Value *selectAccess(IRBuilderBase &B, Instruction &I, const Atomic &A,
                           StringRef ScopeName, bool MayMeetFence) {
  assert(!ScopeName.empty() &&
         "guard-stack-atomics leaves no access of one thread");
  Value *Pointer = A.Pointer->get();
  unsigned Bits = I.getDataLayout().getTypeSizeInBits(A.ValueType);
  Type *Exact = B.getIntNTy(Bits), *Register = B.getIntNTy(std::max(Bits, 16U));
  auto ToRegister = [&](Value *V) {
    return B.CreateFreeze(
        B.CreateZExt(B.CreateBitOrPointerCast(V, Exact), Register));
  };
  auto FromRegister = [&](Value *V) {
    return B.CreateBitOrPointerCast(B.CreateTrunc(V, Exact), A.ValueType);
  };
  auto Mnemonic = [&](StringRef Name, StringRef Operation) {
    bool AddsPair = Operation.contains("noftz") && Bits == 32;
    return (Name + "." + semantics(I, A.Ordering) + "." + ScopeName +
            stateSpace(Pointer) + "." + Operation +
            (AddsPair ? "16x2" : std::to_string(Bits)))
        .str();
  };

  if (isa<LoadInst>(I))
    return FromRegister(
        inlinePtx(B, Mnemonic("ld", "b") + " $0, [$1];", Register, Pointer));
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return inlinePtx(B, Mnemonic("st", "b") + " [$0], $1;", B.getVoidTy(),
                     {Pointer, ToRegister(Store->getValueOperand())});
  if (auto *Rmw = dyn_cast<AtomicRMWInst>(&I)) {
    Value *Operand = ToRegister(Rmw->getValOperand());
    if (Rmw->getOperation() == AtomicRMWInst::Sub)
      Operand = B.CreateNeg(Operand);
    // ptxas would choose this only if no function that the kernel calls has a
    // fence, and the panic handler has.
    if (needsNoRead(*Rmw) && !MayMeetFence)
      return inlinePtx(B, Mnemonic("red", operation(*Rmw)) + " [$0], $1;",
                       B.getVoidTy(), {Pointer, Operand});
    return FromRegister(
        inlinePtx(B, Mnemonic("atom", operation(*Rmw)) + " $0, [$1], $2;",
                  Register, {Pointer, Operand}));
  }
  auto &Cas = cast<AtomicCmpXchgInst>(I);
  Value *Old = ToRegister(Cas.getCompareOperand());
  Value *Found =
      inlinePtx(B, Mnemonic("atom", "cas.b") + " $0, [$1], $2, $3;", Register,
                {Pointer, Old, ToRegister(Cas.getNewValOperand())});
  Value *Pair = B.CreateInsertValue(PoisonValue::get(I.getType()),
                                    FromRegister(Found), 0);
  return B.CreateInsertValue(Pair, B.CreateICmpEQ(Found, Old), 1);
}

void selectAtomics(Module &M, PassContext &Ctx) {
  DenseMap<Function *, bool> MayMeetFence;
  for (Instruction *I : findAtomics(M)) {
    auto [Known, IsNew] = MayMeetFence.try_emplace(I->getFunction());
    if (IsNew)
      Known->second = mayMeetFence(*I->getFunction());
    Atomic A(*I);
    IRBuilder<> B(I);
    Scope S = A.scope(Ctx.Options);
    // Without clusters, the next wider scope is safe.
    if (S == Scope::Cluster && !Ctx.TheTarget.gpu().hasClusters())
      S = Scope::Device;

    if (S == Scope::Thread)
      inlinePtx(B, "", B.getVoidTy());
    else if (A.Ordering == AtomicOrdering::SequentiallyConsistent)
      inlinePtx(B, "fence.sc." + ptxName(S) + ";", B.getVoidTy());
    else if (!A.Pointer)
      inlinePtx(B, "fence.acq_rel." + ptxName(S) + ";", B.getVoidTy());
    replaceAndErase(*I, A.Pointer
                            ? selectAccess(B, *I, A, ptxName(S), Known->second)
                            : nullptr);
  }
}

} // namespace ptxforge
