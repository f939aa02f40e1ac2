// Reports instructions that the GPU of this link lacks, and raises the PTX
// version for those that only need a later one.
//
// This runs after the optimizer, which may remove such an instruction, or
// inline it far from where the user wrote it. So remember-sites notes the place
// of every candidate beforehand.

#include "passes/Atomics.h"
#include "passes/IRUtils.h"
#include "passes/Passes.h"
#include "passes/Sites.h"
#include "target/Probe.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include <set>

using namespace llvm;

namespace ptxforge {

/// Whether every supported GPU has the intrinsic. The list only saves asking
/// the backend about common ones, so it may be short.
static bool isEverywhere(Intrinsic::ID ID) {
  StringRef Name = Intrinsic::getBaseName(ID).drop_front(strlen("llvm."));
  if (!Name.consume_front("nvvm.")) {
    constexpr StringLiteral Doubtful[] = {"addressofreturnaddress",
                                          "clear_cache",
                                          "coro",
                                          "eh",
                                          "experimental",
                                          "fptrunc",
                                          "frameaddress",
                                          "frexp",
                                          "gc",
                                          "get",
                                          "init",
                                          "loop",
                                          "masked",
                                          "modf",
                                          "pcmarker",
                                          "read_register",
                                          "read_volatile_register",
                                          "reset",
                                          "returnaddress",
                                          "set",
                                          "sincos",
                                          "sponentry",
                                          "stackguard",
                                          "stackprotector",
                                          "thread",
                                          "vp",
                                          "vscale",
                                          "write_register"};
    return ID == Intrinsic::experimental_noalias_scope_decl ||
           !(Intrinsic::isTargetIntrinsic(ID) ||
             is_contained(Doubtful, Name.split('.').first));
  }
  if (Name.consume_front("read.ptx.sreg."))
    return is_contained<StringRef>(
        {"tid", "ntid", "ctaid", "nctaid", "laneid", "warpsize"},
        Name.split('.').first);
  // libdevice's arithmetic, on float and on double.
  if (Name.ends_with(".f") || Name.ends_with(".d"))
    return !Name.contains("nan") && !Name.contains("xorsign") &&
           !Name.contains(".sat");
  return Name.starts_with("barrier.cta.") || Name.starts_with("shfl.sync.") ||
         is_contained<StringRef>(
             {"d2i.hi", "d2i.lo", "d2i.rn", "f2i.rn", "lohi.i2d", "mulhi.ui"},
             Name);
}

static bool isDynamicStack(const Instruction &I) {
  if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    return !isa<ConstantInt>(Slot->getArraySize());
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && (Call->getIntrinsicID() == Intrinsic::stacksave ||
                  Call->getIntrinsicID() == Intrinsic::stackrestore);
}

static uint64_t atomicBits(Instruction &I, const Atomic &A) {
  return A.Pointer ? I.getDataLayout().getTypeSizeInBits(A.ValueType) : 0;
}

static bool isCandidate(Instruction &I) {
  if (I.isAtomic()) {
    Atomic A(I);
    uint64_t Bits = atomicBits(I, A);
    return !A.TheScope || Bits > 64 || A.Alignment.value() * 8 < Bits;
  }
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  return isDynamicStack(I) || (Call && Call->getIntrinsicID() &&
                               !isEverywhere(Call->getIntrinsicID()));
}

void rememberSites(Module &M, PassContext &) {
  Sites Where(M);
  for (Instruction *I : findInstructions(M, isCandidate))
    Where.remember(*I);
}

/// A kernel that makes \p Call alone, with the same constant arguments.
static std::unique_ptr<Module> isolate(const CallInst &Call) {
  auto Probe = std::make_unique<Module>("probe", Call.getContext());
  Probe->setTargetTriple(Call.getModule()->getTargetTriple());
  Probe->setDataLayout(Call.getDataLayout());
  IRBuilder<> B(Call.getContext());
  Function *F =
      Function::Create(FunctionType::get(B.getVoidTy(), B.getPtrTy(), false),
                       GlobalValue::ExternalLinkage, "probe", *Probe);
  B.SetInsertPoint(BasicBlock::Create(Call.getContext(), "", F));
  SmallVector<Value *> Args(Call.args());
  for (Value *&Arg : Args)
    if (!isa<ConstantData, MetadataAsValue>(Arg) && Arg->getType()->isSized())
      Arg = B.CreateLoad(Arg->getType(), F->getArg(0), /*isVolatile=*/true);
  CallInst *Copy = B.CreateCall(
      Probe->getOrInsertFunction(Call.getCalledFunction()->getName(),
                                 Call.getFunctionType()),
      Args);
  Copy->setAttributes(Call.getAttributes());
  if (Copy->getType()->isSized())
    B.CreateStore(Copy, F->getArg(0), /*isVolatile=*/true);
  B.CreateRetVoid();
  return Probe;
}

static void needsGpu(const Twine &What, StringRef Needed, StringRef Where,
                     PassContext &Ctx) {
  Ctx.Diag.error(What + " needs " + Needed + ", but the link is for " +
                 Ctx.TheTarget.gpu().Name + Where +
                 help("build for " + Needed +
                      " (--target-cpu, or rustc's -Ctarget-cpu), or do without "
                      "it"));
}

static void checkIntrinsic(CallInst &Call, StringRef Where, PassContext &Ctx) {
  StringRef Name = Call.getCalledFunction()->getName();
  auto Refuse = [&] {
    Ctx.Diag.error(Name + " cannot be lowered for any GPU" + Where +
                   help("check its arguments, or do without it"));
  };
  // The backend accepts these and then computes something else.
  if (isa<ConstrainedFPIntrinsic>(Call) ||
      Call.getIntrinsicID() == Intrinsic::vp_frem ||
      (Call.getCalledFunction()->isTargetIntrinsic() &&
       !Name.starts_with("llvm.nvvm.")))
    return Refuse();

  Probe Backend(*isolate(Call));
  Target &T = Ctx.TheTarget;
  if (std::optional<PtxVersion> Version = Backend.oldestPtx(T.gpu(), T.ptx())) {
    if (*Version > T.ptx())
      T.require(*Version, Name, Where);
  } else if (const Gpu *Oldest = Backend.oldestGpu()) {
    needsGpu(Name, Oldest->Name, Where, Ctx);
  } else {
    Refuse();
  }
}

static void checkAtomic(Instruction &I, StringRef Where, PassContext &Ctx) {
  Atomic A(I);
  uint64_t Bits = atomicBits(I, A);
  std::string What = "a " + std::to_string(Bits) + "-bit atomic";
  if (!A.TheScope)
    return Ctx.Diag.error("an atomic has a scope that PTX lacks" + Where +
                          help("use block, cluster, device, or the default"));
  if (A.isPrivate() || A.TheScope == Scope::Thread)
    return;
  if (Bits > 128)
    return Ctx.Diag.error(What + " is wider than any GPU has" + Where +
                          help("guard the data with a lock"));
  if (A.Alignment.value() * 8 < Bits)
    return Ctx.Diag.error(What + " is aligned to only " +
                          Twine(A.Alignment.value()) + " bytes" + Where +
                          help("align it to its size"));
  if (Bits < 128)
    return;
  if (Ctx.TheTarget.gpu().number() < 90)
    return needsGpu(What, "sm_90", Where, Ctx);
  Ctx.TheTarget.require({A.scope(Ctx.Options) == Scope::System ? 84U : 83U},
                        What, Where);
}

void checkInstructions(Module &M, PassContext &Ctx) {
  Sites Where(M);
  // Calls that differ only in their variable arguments fare alike.
  std::set<SmallVector<const Value *>> Asked;
  bool HasDynamicStack = false;
  for (Instruction *I : findInstructions(M, isCandidate)) {
    if (I->isAtomic()) {
      checkAtomic(*I, Where.describe(*I), Ctx);
    } else if (isDynamicStack(*I)) {
      if (!std::exchange(HasDynamicStack, true))
        Ctx.TheTarget.require({73}, "a dynamic alloca", Where.describe(*I));
    } else {
      auto &Call = cast<CallInst>(*I);
      SmallVector<const Value *> Key = {Call.getCalledOperand()};
      for (auto [Index, Arg] : enumerate(Call.args()))
        if (Call.paramHasAttr(Index, Attribute::ImmArg))
          Key.push_back(Arg);
      if (Asked.insert(Key).second)
        checkIntrinsic(Call, Where.describe(Call), Ctx);
    }
  }
}

} // namespace ptxforge
