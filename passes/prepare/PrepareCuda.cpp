// Where Clang's CUDA differs from nvcc's in ways that change results, speed or
// what the host can see.

#include "passes/prepare/Frontends.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ptxforge {

static AtomicRMWInst::BinOp operationOf(StringRef Name, bool IsSigned,
                                        bool IsFloat) {
  return StringSwitch<AtomicRMWInst::BinOp>(Name)
      .Case("Add", IsFloat ? AtomicRMWInst::FAdd : AtomicRMWInst::Add)
      .Case("Min", IsSigned ? AtomicRMWInst::Min : AtomicRMWInst::UMin)
      .Case("Max", IsSigned ? AtomicRMWInst::Max : AtomicRMWInst::UMax)
      .Case("And", AtomicRMWInst::And)
      .Case("Or", AtomicRMWInst::Or)
      .Case("Xor", AtomicRMWInst::Xor)
      .Case("Inc", AtomicRMWInst::UIncWrap)
      .Case("Dec", AtomicRMWInst::UDecWrap)
      .Default(AtomicRMWInst::Xchg);
}

/// atomicAdd and its kin are relaxed, at the scope of the device or of their
/// suffix. Clang makes the plain ones sequentially consistent at system scope,
/// and the others intrinsics whose minimum and maximum are always signed. Each
/// is a function such as __uAtomicMin_block, which holds one atomic operation.
static void relaxLegacyAtomic(Function &F) {
  static const Regex Pattern("^_ZL[0-9]+__(d|f|i|ill|ll|u|ull|us)Atomic"
                             "(Add|And|CAS|Dec|Exch|Inc|Max|Min|Or|Xor)"
                             "(_block|_system)?P");
  SmallVector<StringRef> Parts;
  if (!F.getName().contains("Atomic") || !Pattern.match(F.getName(), &Parts))
    return;
  StringRef Prefix = Parts[1], Name = Parts[2], Suffix = Parts[3];
  SyncScope::ID Scope = F.getContext().getOrInsertSyncScopeID(
      Suffix == "_system" ? "" : (Suffix == "_block" ? "block" : "device"));
  constexpr AtomicOrdering Relaxed = AtomicOrdering::Monotonic;

  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Cas = dyn_cast<AtomicCmpXchgInst>(&I)) {
      Cas->setSuccessOrdering(Relaxed);
      Cas->setFailureOrdering(Relaxed);
      Cas->setSyncScopeID(Scope);
      continue;
    }
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (!isa<AtomicRMWInst>(I) &&
        !(Call && Call->getCalledFunction()->getName().starts_with(
                      "llvm.nvvm.atomic.")))
      continue;
    IRBuilder<> B(&I);
    Value *Pointer = I.getOperand(0), *Operand = I.getOperand(1);
    if (Name == "CAS") {
      Value *Pair = B.CreateAtomicCmpXchg(Pointer, Operand, I.getOperand(2), {},
                                          Relaxed, Relaxed, Scope);
      replaceAndErase(I, B.CreateExtractValue(Pair, 0));
      continue;
    }
    AtomicRMWInst *Rmw =
        B.CreateAtomicRMW(operationOf(Name, !Prefix.starts_with("u"),
                                      I.getType()->isFloatingPointTy()),
                          Pointer, Operand, {}, Relaxed, Scope);
    // CUDA defines its atomicAdd as the instruction, which may flush.
    if (I.getType()->isFloatTy())
      Rmw->setMetadata("atomic.ignore.denormal.mode",
                       MDNode::get(F.getContext(), {}));
    replaceAndErase(I, Rmw);
  }
}

/// LLVM takes an `asm` that is not volatile to touch no memory, so it drops it,
/// merges it and moves it across stores. Clang's headers write vector atomics
/// and loads from surfaces so, and the toolkit's write loads of halves.
static void restoreSideEffects(CallInst &Call) {
  auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  if (!Asm || !Call.doesNotAccessMemory() || !Asm->getAsmString().contains('['))
    return;
  bool Writes = Asm->getAsmString().contains("atom.");
  // The target's alias analysis believes the clobber, and not the attribute.
  Call.setCalledOperand(
      InlineAsm::get(Asm->getFunctionType(), Asm->getAsmString(),
                     Asm->getConstraintString().str() + ",~{memory}", Writes));
  Call.setMemoryEffects(Writes ? MemoryEffects::unknown()
                               : MemoryEffects::readOnly());
}

/// See onLoopHint in NvccSyntax.cpp.
static void dropNegativeUnrollCount(Instruction &Branch) {
  MDNode *Loop = Branch.getMetadata(LLVMContext::MD_loop);
  MDNode *Count =
      Loop ? findOptionMDForLoopID(Loop, "llvm.loop.unroll.count") : nullptr;
  if (Count &&
      mdconst::extract<ConstantInt>(Count->getOperand(1))->isNegative())
    Branch.setMetadata(LLVMContext::MD_loop, makePostTransformationMetadata(
                                                 Branch.getContext(), Loop,
                                                 {"llvm.loop.unroll."}, {}));
}

/// Until the link supplies libdevice, the optimizer would have to assume that
/// each call of it writes memory and waits at a barrier.
static void describeLibdevice(Function &F) {
  if (!F.isDeclaration() || !F.getName().starts_with("__nv_") ||
      F.getName().ends_with("_impl") || F.getReturnType()->isVoidTy() ||
      any_of(F.args(), [](Argument &A) { return A.getType()->isPointerTy(); }))
    return;
  F.setDoesNotAccessMemory();
  F.setDoesNotThrow();
  F.setWillReturn();
  F.setNotConvergent();
  for (User *U : F.users())
    if (auto *Call = dyn_cast<CallBase>(U))
      Call->setNotConvergent();
}

/// Programs cast dynamic shared memory to any type, which nvcc aligns it for.
/// All its names are one, which Clang's optimizer must know before the link.
static void prepareDynamicShared(Module &M) {
  GlobalVariable *First = nullptr;
  Align Alignment(16);
  for (GlobalVariable &GV : make_early_inc_range(M.globals())) {
    if (!isDynamicShared(GV))
      continue;
    Alignment = std::max(Alignment, GV.getAlign().valueOrOne());
    if (First) {
      GV.replaceAllUsesWith(First);
      GV.eraseFromParent();
    } else {
      First = &GV;
    }
    First->setAlignment(Alignment);
  }
}

/// Clang exports a static kernel or variable under a name with a hash. Here it
/// keeps its name and stays local, which does not hide it from the host.
static void keepStatics(Module &M) {
  SmallVector<GlobalValue *> Kept;
  for (GlobalObject &GO : M.global_objects()) {
    for (StringRef Mark : {"__intern__", "__static__"}) {
      auto [Name, Hash] = GO.getName().rsplit(Mark);
      if (Hash.empty() || !Name.starts_with("_Z") || GO.isDeclaration())
        continue;
      GO.setName(Name.str());
      GO.setComdat(nullptr);
      GO.setLinkage(GlobalValue::InternalLinkage);
      Kept.push_back(&GO);
    }
  }
  if (!Kept.empty())
    appendToCompilerUsed(M, Kept);
}

/// This list makes nvlink keep what host code names, by taking its address.
static void dropHostReferences(Module &M) {
  GlobalVariable *List = M.getNamedGlobal("__clang_gpu_used_external");
  if (!List)
    return;
  removeFromUsedLists(M, [&](Constant *Element) { return Element == List; });
  List->removeDeadConstantUsers();
  List->eraseFromParent();
}

/// Makes `__attribute__((used))` export, as #[no_mangle] does in Rust.
static void exportUsed(Module &M) {
  SmallVector<GlobalValue *> Used;
  collectUsedGlobalVariables(M, Used, /*CompilerUsed=*/true);
  erase_if(Used, [](const GlobalValue *GV) {
    return GV->isDiscardableIfUnused() || GV->isDeclaration();
  });
  if (!Used.empty())
    appendToUsed(M, Used);
}

void prepareCuda(Module &M) {
  for (Function &F : M) {
    relaxLegacyAtomic(F);
    describeLibdevice(F);
    for (Instruction &I : instructions(F)) {
      if (auto *Call = dyn_cast<CallInst>(&I))
        restoreSideEffects(*Call);
      dropNegativeUnrollCount(I);
    }
  }
  prepareDynamicShared(M);
  keepStatics(M);
  dropHostReferences(M);
  exportUsed(M);
}

} // namespace ptxforge
