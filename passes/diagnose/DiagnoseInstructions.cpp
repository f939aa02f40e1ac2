// Reports instructions that the GPU of this link lacks, and raises the PTX
// version for those that only need a later one.
//
// This runs after the optimizer, which may remove such an instruction, or
// inline it far from where the user wrote it. So remember-locations notes the
// place of every candidate beforehand.

#include "passes/Passes.h"
#include "passes/utils/Atomics.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/InlineVersion.h"
#include "passes/utils/Intrinsics.h"
#include "passes/utils/Locator.h"
#include "target/backend/Probe.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include <set>

using namespace llvm;

namespace ptxforge {

/// Whether every supported GPU has the intrinsic. The list only saves asking
/// the backend about common ones, so it may be short.
static bool isEverywhere(const IntrinsicInst &Call) {
  static constexpr Intrinsic::ID Common[] = {
      Intrinsic::abs,
      Intrinsic::assume,
      Intrinsic::bitreverse,
      Intrinsic::bswap,
      Intrinsic::canonicalize,
      Intrinsic::ceil,
      Intrinsic::copysign,
      Intrinsic::ctlz,
      Intrinsic::ctpop,
      Intrinsic::cttz,
      Intrinsic::debugtrap,
      Intrinsic::expect,
      Intrinsic::expect_with_probability,
      Intrinsic::experimental_noalias_scope_decl,
      Intrinsic::fabs,
      Intrinsic::fake_use,
      Intrinsic::floor,
      Intrinsic::fma,
      Intrinsic::fmuladd,
      Intrinsic::fptosi_sat,
      Intrinsic::fptoui_sat,
      Intrinsic::fshl,
      Intrinsic::fshr,
      Intrinsic::invariant_end,
      Intrinsic::invariant_start,
      Intrinsic::is_constant,
      Intrinsic::is_fpclass,
      Intrinsic::ldexp,
      Intrinsic::lifetime_end,
      Intrinsic::lifetime_start,
      Intrinsic::maximum,
      Intrinsic::maximumnum,
      Intrinsic::maxnum,
      Intrinsic::memcpy,
      Intrinsic::memcpy_inline,
      Intrinsic::memmove,
      Intrinsic::memset,
      Intrinsic::memset_inline,
      Intrinsic::minimum,
      Intrinsic::minimumnum,
      Intrinsic::minnum,
      Intrinsic::nearbyint,
      Intrinsic::objectsize,
      Intrinsic::ptrmask,
      Intrinsic::rint,
      Intrinsic::round,
      Intrinsic::roundeven,
      Intrinsic::sadd_sat,
      Intrinsic::sadd_with_overflow,
      Intrinsic::scmp,
      Intrinsic::smax,
      Intrinsic::smin,
      Intrinsic::smul_with_overflow,
      Intrinsic::sqrt,
      Intrinsic::ssub_sat,
      Intrinsic::ssub_with_overflow,
      Intrinsic::trap,
      Intrinsic::trunc,
      Intrinsic::uadd_sat,
      Intrinsic::uadd_with_overflow,
      Intrinsic::ucmp,
      Intrinsic::umax,
      Intrinsic::umin,
      Intrinsic::umul_with_overflow,
      Intrinsic::usub_sat,
      Intrinsic::usub_with_overflow,
      Intrinsic::vacopy,
      Intrinsic::vaend,
      Intrinsic::vastart,
      Intrinsic::nvvm_d2i_hi,
      Intrinsic::nvvm_d2i_lo,
      Intrinsic::nvvm_d2i_rn,
      Intrinsic::nvvm_f2i_rn,
      Intrinsic::nvvm_lohi_i2d,
      Intrinsic::nvvm_mulhi_ui,
      Intrinsic::nvvm_shfl_sync_bfly_f32,
      Intrinsic::nvvm_shfl_sync_bfly_i32,
      Intrinsic::nvvm_shfl_sync_down_f32,
      Intrinsic::nvvm_shfl_sync_down_i32,
      Intrinsic::nvvm_shfl_sync_idx_f32,
      Intrinsic::nvvm_shfl_sync_idx_i32,
      Intrinsic::nvvm_shfl_sync_up_f32,
      Intrinsic::nvvm_shfl_sync_up_i32};
  std::optional<Barrier> Waits = asBarrier(Call);
  if (is_contained(Common, Call.getIntrinsicID()) ||
      registerReadBy(Call) != SpecialRegister::None ||
      (Waits && Waits->Threads != Barrier::Among::Cluster))
    return true;
  // A probe would pass it a pointer from memory, which is no texture.
  if (Call.getIntrinsicID() == Intrinsic::nvvm_texsurf_handle_internal)
    return isa<GlobalVariable>(Call.getArgOperand(0));
  // These families have hundreds of members.
  StringRef Name = Intrinsic::getBaseName(Call.getIntrinsicID());
  if (!Name.consume_front("llvm.nvvm."))
    return Name.starts_with("llvm.vector.reduce.");
  if (is_contained<StringRef>({"tex", "tld4", "suld", "sust"},
                              Name.split('.').first))
    return true;
  // libdevice's arithmetic, on float and on double.
  return (Name.ends_with(".f") || Name.ends_with(".d")) &&
         !Name.contains("nan") && !Name.contains("xorsign") &&
         !Name.contains(".sat") && Name != "lg2.approx.d";
}

static bool isDynamicStack(const Instruction &I) {
  if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    return !isa<ConstantInt>(Slot->getArraySize());
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && (Call->getIntrinsicID() == Intrinsic::stacksave ||
                  Call->getIntrinsicID() == Intrinsic::stackrestore);
}

static bool usesClusterMemory(const Instruction &I) {
  auto IsCluster = [](const Value *V) {
    return V && V->getType()->isPointerTy() &&
           V->getType()->getPointerAddressSpace() ==
               NVPTXAS::ADDRESS_SPACE_SHARED_CLUSTER;
  };
  if (isa<AddrSpaceCastInst, AtomicRMWInst, AtomicCmpXchgInst>(I))
    return IsCluster(&I) || IsCluster(I.getOperand(0));
  return IsCluster(getLoadStorePointerOperand(&I));
}

static bool hasWideAsmOperand(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !Call->isInlineAsm())
    return false;
  return any_of(
      split(cast<InlineAsm>(Call->getCalledOperand())->getConstraintString(),
            ','),
      [](StringRef Constraint) { return Constraint.ltrim("=&") == "q"; });
}

static uint64_t atomicBits(Instruction &I, const Atomic &A) {
  return A.Pointer ? I.getDataLayout().getTypeSizeInBits(A.ValueType) : 0;
}

static bool isCandidate(Instruction &I) {
  if (usesClusterMemory(I) || hasWideAsmOperand(I) || findLateOpcode(I))
    return true;
  if (I.isAtomic()) {
    Atomic A(I);
    uint64_t Bits = atomicBits(I, A);
    return !A.TheScope || Bits > 64 || A.Alignment.value() * 8 < Bits;
  }
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  return isDynamicStack(I) ||
         (Call && Call->getIntrinsicID() && !isEverywhere(*Call));
}

void rememberLocations(Module &M, PassContext &) {
  Locator Where(M);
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

static bool matches(StringRef Intrinsic, const Twine &Pattern) {
  std::string Whole = ("llvm." + Pattern).str();
  return cantFail(GlobPattern::create(Whole, /*MaxSubPatterns=*/16))
      .match(Intrinsic);
}

/// Intrinsics that the backend must not be asked about.
static constexpr StringLiteral Nowhere[] = {
    // Machinery of CPU runtimes, on which it may crash or loop.
    "{adjust,call,coro,eh,experimental.gc,icall,init,instrprof,objc,seh}.*",
    "{gc,local}*",
    // It selects these, and ptxas has no such instruction.
    "nvvm.fma.rn.{ftz,sat}*.bf16*",
    "nvvm.lg2.approx.d",
    "nvvm.vote.{all,any,ballot,uni}",
    "nvvm.wmma.*.f{16,32}.satfinite",
};

namespace {
struct Requirement {
  StringLiteral Pattern;
  StringLiteral OldestGpu;
  PtxVersion Ptx;
};
} // namespace

/// What ptxas asks of intrinsics that LLVM 22 selects for too old a target.
static constexpr Requirement Unguarded[] = {
    {"cp.async.bulk.tensor.reduce.*", "sm_90", {80}},
    {"f2bf16.*", "sm_80", {70}},
    {"f2f16.*.relu", "sm_80", {70}},
    {"ff2{bf,f}16x2.*", "sm_80", {70}},
};

static bool meets(StringRef OldestGpu, PtxVersion Ptx, const Twine &What,
                  StringRef Where, PassContext &Ctx) {
  if (!Ctx.TheTarget.gpu().includes(*findGpu(OldestGpu))) {
    needsGpu(What, OldestGpu, Where, Ctx);
    return false;
  }
  if (Ptx > Ctx.TheTarget.ptx())
    Ctx.TheTarget.require(Ptx, What, Where);
  return true;
}

static void diagnoseIntrinsic(CallInst &Call, StringRef Where,
                              PassContext &Ctx) {
  StringRef Name = Call.getCalledFunction()->getName();
  auto Refuse = [&] {
    Ctx.Diag.error(Name + " cannot be lowered for any GPU" + Where +
                   help(matches(Name, "nvvm.{shfl,vote}.*")
                            ? "use its .sync form"
                            : "check its arguments, or do without it"));
  };
  // The backend accepts the others, and then computes something else.
  if (any_of(Nowhere,
             [&](StringRef Pattern) { return matches(Name, Pattern); }) ||
      isa<ConstrainedFPIntrinsic>(Call) ||
      Call.getIntrinsicID() == Intrinsic::vp_frem ||
      (Call.getCalledFunction()->isTargetIntrinsic() &&
       !Name.starts_with("llvm.nvvm.")))
    return Refuse();

  for (const Requirement &R : Unguarded)
    if (matches(Name, "nvvm." + R.Pattern) &&
        !meets(R.OldestGpu, R.Ptx, Name, Where, Ctx))
      return;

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

static void diagnoseAtomic(Instruction &I, StringRef Where, PassContext &Ctx) {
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
  if (Bits == 128)
    meets("sm_90", {A.scope(Ctx.Options) == Scope::System ? 84U : 83U}, What,
          Where, Ctx);
}

void diagnoseInstructions(Module &M, PassContext &Ctx) {
  Locator Where(M);
  // Calls that differ only in their variable arguments fare alike.
  std::set<SmallVector<const Value *>> Asked;
  bool HasDynamicStack = false;
  for (Instruction *I : findInstructions(M, isCandidate)) {
    if (usesClusterMemory(*I) &&
        !meets("sm_90", {78}, "the shared memory of a cluster",
               Where.describe(*I), Ctx))
      continue;
    if (I->isAtomic()) {
      diagnoseAtomic(*I, Where.describe(*I), Ctx);
    } else if (isa<CallInst>(I) && cast<CallInst>(I)->isInlineAsm()) {
      if (hasWideAsmOperand(*I))
        meets("sm_70", {83}, "a 128-bit operand of inline PTX",
              Where.describe(*I), Ctx);
      Target &T = Ctx.TheTarget;
      if (std::optional<LateOpcode> Late = findLateOpcode(*I, T.gpu().Name);
          Late && Late->Version > T.ptx())
        T.require(Late->Version, Late->Text, Where.describe(*I));
    } else if (isDynamicStack(*I)) {
      if (!std::exchange(HasDynamicStack, true))
        Ctx.TheTarget.require({73}, "a dynamic alloca", Where.describe(*I));
    } else if (isa<CallInst>(I)) {
      auto &Call = cast<CallInst>(*I);
      SmallVector<const Value *> Key = {Call.getCalledOperand()};
      for (auto [Index, Arg] : enumerate(Call.args()))
        if (Call.paramHasAttr(Index, Attribute::ImmArg))
          Key.push_back(Arg);
      if (Asked.insert(Key).second)
        diagnoseIntrinsic(Call, Where.describe(Call), Ctx);
    }
  }
  // The backend would drop the attribute, and the kernel run without clusters.
  for (Function &F : M)
    if (isKernel(F) && F.hasFnAttribute("nvvm.cluster_dim"))
      meets("sm_90", {78}, "a launch in clusters", Where.describe(F), Ctx);
}

} // namespace ptxforge
