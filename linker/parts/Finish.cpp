// The stages after the optimizer see the whole module. To merge every kernel
// for them, and to split the module again, takes a quarter of a cold link, on
// one thread, and no cache could save it.
//
// Most kernels need nothing from the whole module by then. The thread that has
// optimized such a kernel runs those stages and the backend on it at once. What
// it hands back is the PTX and an outline: a body that only has the kernel's
// stack, makes its calls and names its variables. That keeps them alive, and is
// all that the limits on memory are judged by.

#include "linker/parts/Finish.h"
#include "linker/parts/Split.h"
#include "passes/atomics/MemoryModel.h"
#include "passes/pipeline/PassControl.h"
#include "passes/pipeline/Stages.h"
#include "passes/utils/Atomics.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "passes/utils/Outlines.h"
#include "passes/utils/Stack.h"
#include "passes/utils/Warpgroups.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {

static constexpr StringLiteral EntangledAttribute = "ptxforge-entangled";

PartSettings::PartSettings(const Config &C, const MachineSpec &Spec)
    : Passes(C.Passes), Spec(Spec), MaxPtx(C.MaxPtx),
      VerifyMemoryModel(C.VerifyMemoryModel),
      KeepBodies(C.Report || C.SaveTemps) {
  // These have done their work, and a change to them need not miss the cache.
  Passes.Limits.clear();
  Passes.WarnDuplicatedBarrier = Passes.WarnDivergentBarrier = false;
}

std::string PartSettings::spell() const {
  return Passes.spell() + join_items(" ", "", Spec.TheGpu->Name, Spec.Ptx.str(),
                                     MaxPtx ? MaxPtx->str() : "",
                                     utostr(VerifyMemoryModel),
                                     utostr(KeepBodies), utostr(MayFinish));
}

static bool isMarkedEntangled(const GlobalValue &GV) {
  if (const auto *F = dyn_cast<Function>(&GV))
    return F->hasFnAttribute(EntangledAttribute);
  return cast<GlobalVariable>(GV).hasAttribute(EntangledAttribute);
}

/// The functions and variables for whose sake a later pass may change the
/// kernels that reach them, or the other way round: lower-shared-addresses if
/// they lead to shared memory, sync-after-unlocks if to a lock, and
/// quiet-panics if to a warpgroup's product.
static GlobalSet findEntangled(Module &M) {
  GlobalSet Found;
  auto AddUsers = [&](const GlobalValue &GV) {
    for (const Value *User : usersOf(GV)) {
      const auto *I = dyn_cast<Instruction>(User);
      const auto *Owner = I ? I->getFunction() : cast<GlobalValue>(User);
      if (!isLLVMList(*Owner) && !(isKernel(*Owner) && Owner->use_empty()))
        Found.insert(const_cast<GlobalValue *>(Owner));
    }
  };
  for (GlobalObject &GO : M.global_objects()) {
    if (GO.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED)
      AddUsers(GO);
    if (isMarkedEntangled(GO) ||
        (isa<Function>(GO) && !GO.use_empty() &&
         (any_of(instructions(cast<Function>(GO)), isSynchronizing) ||
          startsWarpgroupProduct(cast<Function>(GO)))))
      Found.insert(&GO);
  }
  // The lock that a panic takes is no concern of its callers.
  auto IsHalt = [](GlobalValue *GV) {
    return isa<Function>(GV) &&
           cast<Function>(GV)->hasFnAttribute(HaltAttribute);
  };
  for (size_t Next = 0; Next < Found.size(); ++Next)
    if (!IsHalt(Found[Next]))
      AddUsers(*Found[Next]);
  Found.remove_if(IsHalt);
  return Found;
}

void markEntangled(Module &M) {
  for (GlobalValue *GV : findEntangled(M)) {
    if (auto *F = dyn_cast<Function>(GV))
      F->addFnAttr(EntangledAttribute);
    else
      cast<GlobalVariable>(GV)->addAttribute(EntangledAttribute);
  }
}

void unmarkEntangled(Module &M) {
  for (Function &F : M)
    F.removeFnAttr(EntangledAttribute);
  for (GlobalVariable &GV : M.globals())
    if (GV.hasAttributes())
      GV.setAttributes(GV.getAttributes().removeAttribute(M.getContext(),
                                                          EntangledAttribute));
}

void verifyOutlines(const Module &M) {
  for (const Function &F : M)
    if (uint64_t Size = F.getFnAttributeAsParsedInteger(FinishedAttribute);
        Size && Size != F.getInstructionCount())
      reportFatalInternalError("a pass has changed the finished kernel " +
                               F.getName());
}

static bool canFinish(const Function &F, const GlobalSet &Entangled,
                      const StringSet<> &Known) {
  if (!isKernel(F) || F.isDeclarationForLinker() || F.hasLocalLinkage() ||
      !F.use_empty() || Entangled.contains(const_cast<Function *>(&F)))
    return false;
  // It may be given another panic handler.
  if (startsWarpgroupProduct(F))
    return false;
  // An outline would not show such a call.
  if (any_of(instructions(F), [](const Instruction &I) {
        return isa<CallBase>(I) && mayCallAnything(cast<CallBase>(I));
      }))
    return false;
  return all_of(referencesOf(F), [&](GlobalValue *GV) {
    auto *Callee = dyn_cast<Function>(GV);
    if (Callee && Callee->isIntrinsic())
      return true;
    // What the optimizer has made is yet to get its name, and the alignment of
    // a result is for unalign-private-results to settle.
    return Known.contains(GV->getName()) && !Entangled.contains(GV) &&
           !(Callee && Callee->hasRetAttribute(Attribute::StackAlignment));
  });
}

/// Gives \p Outline, the copy of \p Kernel's declaration, its body.
static void drawOutline(Function &Outline, Function &Kernel,
                        ValueToValueMapTy &Copies) {
  LLVMContext &Context = Outline.getContext();
  Outline.setLinkage(Kernel.getLinkage());
  IRBuilder<> B(BasicBlock::Create(Context, "", &Outline));
  if (DISubprogram *Info = Kernel.getSubprogram()) {
    Outline.setSubprogram(cast<DISubprogram>(MapMetadata(Info, Copies)));
    B.SetCurrentDebugLocation(
        DILocation::get(Context, Info->getLine(), 0, Outline.getSubprogram()));
  }
  SmallSetVector<Value *, 8> Callees, Named;
  for (Instruction &I : instructions(Kernel))
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && !Call->isInlineAsm() && !Call->getIntrinsicID())
      Callees.insert(Call->getCalledFunction());
  if (uint64_t Bytes = Callees.empty() ? 0 : frameSize(Kernel))
    Named.insert(B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Bytes)));

  for (GlobalValue *GV : referencesOf(Kernel)) {
    auto *Callee = dyn_cast<Function>(&*Copies[GV]);
    if (Callee && Callee->isIntrinsic())
      continue;
    if (!Callee || !Callees.contains(GV)) {
      Named.insert(Copies[GV]);
      continue;
    }
    SmallVector<Value *> Args;
    for (Type *T : Callee->getFunctionType()->params())
      Args.push_back(PoisonValue::get(T));
    B.CreateCall(Callee, Args)->setCallingConv(Callee->getCallingConv());
  }
  for (Value *V : Named)
    B.CreateIntrinsic(Intrinsic::fake_use, {V});
  B.CreateRetVoid();
  Outline.addFnAttr(FinishedAttribute, utostr(Outline.getInstructionCount()));
}

void disown(GlobalObject &GO) {
  if (auto *F = dyn_cast<Function>(&GO))
    return F->deleteBody();
  cast<GlobalVariable>(GO).setInitializer(nullptr);
  GO.clearMetadata();
  GO.setLinkage(GlobalValue::ExternalLinkage);
}

static void returnBorrowed(Module &Part) {
  for (GlobalObject &GO : Part.global_objects())
    if (GO.hasAvailableExternallyLinkage())
      disown(GO);
  dropDead(Part);
}

std::string handBack(Module &Part) {
  returnBorrowed(Part);
  if (NamedMDNode *Annotations = Part.getNamedMetadata("nvvm.annotations"))
    Annotations->eraseFromParent();
  for (Function &F : Part)
    takeInputFile(F);
  return toBitcode(Part);
}

std::string lowerToPtx(Module &M, const MachineSpec &Spec,
                       PassControl &Control) {
  Control.govern(M.getContext());
  std::string Ptx = emitPtx(M, Spec);
  runPtxWorkarounds(Ptx, Control);
  return Ptx;
}

/// The bitcode of \p Part, with outlines in the place of \p Kernels.
static std::string handBackOutlines(Module &Part,
                                    const SetVector<Function *> &Kernels,
                                    bool KeepBodies) {
  ValueToValueMapTy Copies;
  std::unique_ptr<Module> Rest =
      CloneModule(Part, Copies, [&](const GlobalValue *GV) {
        return KeepBodies || !isa<Function>(GV) ||
               !Kernels.contains(const_cast<Function *>(cast<Function>(GV)));
      });
  for (Function *Kernel : Kernels) {
    auto &Copy = cast<Function>(*Copies[Kernel]);
    if (KeepBodies)
      Copy.addFnAttr(FinishedAttribute, "0");
    else
      drawOutline(Copy, *Kernel, Copies);
  }
  return handBack(*Rest);
}

std::optional<FinishedPart> finishKernels(Module &Part,
                                          const StringSet<> &Known,
                                          const PartSettings &Settings,
                                          PassControl &Control) {
  std::string Messages;
  raw_string_ostream OS(Messages);
  Diagnostics Diag("", OS);
  Target Needed(*Settings.Spec.TheGpu, Settings.MaxPtx, Diag);
  Needed.require(Settings.Spec.Ptx, "");
  PassOptions Options = Settings.Passes;
  Options.AllowUndefined = true; // Other parts define it, or an outline tells.
  PassContext Ctx{Options, Needed, Diag};
  auto Run = [&](Stage S) {
    return runStage(S, Part, Ctx, Control) && Messages.empty();
  };

  returnBorrowed(Part);
  if (!Run(Stage::LowerAgain))
    return std::nullopt;
  GlobalSet Entangled = findEntangled(Part);
  SetVector<Function *> Kernels;
  for (Function &F : Part)
    if (canFinish(F, Entangled, Known))
      Kernels.insert(&F);
  if (Kernels.empty())
    return FinishedPart{handBack(Part)};
  std::string Rest = handBackOutlines(Part, Kernels, Settings.KeepBodies);

  for (GlobalObject &GO : Part.global_objects())
    if (!GO.isDeclaration() && !Kernels.contains(dyn_cast<Function>(&GO)))
      disown(GO);
  dropDead(Part);
  if (!Run(Stage::Finalize) || !Run(Stage::Validate))
    return std::nullopt;
  std::optional<MemoryModel> Promised;
  if (Settings.VerifyMemoryModel)
    Promised.emplace(Part, Options);
  if (!Run(Stage::Select))
    return std::nullopt;
  std::string Ptx = lowerToPtx(Part, Ctx.machine(), Control);
  if (Promised)
    Promised->verify(Ptx, Diag);
  if (!Messages.empty())
    return std::nullopt;
  return FinishedPart{Rest, Ptx, Needed.ptx(), Needed.ptxCause().str()};
}

} // namespace ptxforge
