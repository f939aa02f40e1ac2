#include "passes/diagnose/ReportFindings.h"
#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/PointerUses.h"
#include "passes/utils/RuntimeNames.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

template <typename T> static void addOnce(std::vector<T> &All, T New) {
  if (!is_contained(All, New))
    All.push_back(std::move(New));
}

/// rustc puts each function into the namespaces of its path.
static StringRef crateOf(const DILocation &At) {
  const DISubprogram &Owner = *At.getScope()->getSubprogram();
  if (!Owner.getUnit() ||
      Owner.getUnit()->getSourceLanguage().getName() != dwarf::DW_LANG_Rust)
    return "";
  StringRef Name;
  for (const DIScope *Scope = &Owner; Scope; Scope = Scope->getScope())
    if (isa<DINamespace>(Scope))
      Name = Scope->getName();
  return Name;
}

/// The innermost place, through inlining, that is not in Rust's own library.
static SourcePlace placeOf(const DILocation *At, const Function &F) {
  auto InLibrary = [](StringRef File) {
    return File.contains("core/src/") || File.contains("alloc/src/");
  };
  while (At && At->getInlinedAt() && InLibrary(At->getFilename()))
    At = At->getInlinedAt();
  if (!At || !At->getLine())
    return {displayName(F.getName()), "", 0, ""};
  const DISubprogram &Owner = *At->getScope()->getSubprogram();
  StringRef Name = Owner.getLinkageName();
  return {displayName(Name.empty() ? Owner.getName() : Name),
          At->getFilename().str(), At->getLine(), crateOf(*At).str()};
}

static SourcePlace placeOf(const Instruction &I) {
  return placeOf(I.getDebugLoc(), *I.getFunction());
}

static void findChecks(Function &F, std::vector<SourcePlace> &Places) {
  DominatorTree DT(F);
  LoopInfo Loops(DT);
  for (BasicBlock &BB : F) {
    Loop *L = Loops.getLoopFor(&BB);
    std::optional<Check> C = findCheck(BB);
    if (!L || !C || isFallback(L))
      continue;
    for (Value *Term : C->Terms) {
      auto *Compare = dyn_cast<ICmpInst>(Term);
      if (!Compare)
        continue;
      SourcePlace Place = placeOf(*Compare);
      if (!Place.Line)
        Place = placeOf(*C->Branch);
      addOnce(Places, Place);
    }
  }
}

/// A slot has no line of its own, so it gets that of its first use. One that
/// only carries a panic's message is left out.
static void findArrays(Function &F, std::vector<LocalArray> &Arrays) {
  for (Instruction &I : F.front()) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    if (!Slot)
      continue;
    std::optional<SourcePlace> First;
    for (const Use *U : finalUses(*Slot, Through::Casts)) {
      auto &Use = *cast<Instruction>(U->getUser());
      if (isDeadEnd(*Use.getParent()) || Use.isLifetimeStartOrEnd())
        continue;
      SourcePlace Place = placeOf(Use);
      if (!First || !First->Line || (Place.Line && Place.Line < First->Line))
        First = Place;
    }
    if (std::optional<TypeSize> Size =
            Slot->getAllocationSize(F.getDataLayout());
        First && Size)
      addOnce(Arrays, {*First, *Size});
  }
}

/// Only line tables tell what has been inlined. Of the half crate, just the
/// conversions from a double are left to software.
static void findSoftwareMath(Function &F, std::vector<SoftwareCall> &Calls) {
  for (Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallInst>(&I);
    if (Call && Call->hasFnAttr(ForNansAttribute))
      continue;
    std::string Callee;
    const DILocation *From = I.getDebugLoc();
    auto Consider = [&](StringRef Crate, StringRef Name, const DILocation *At) {
      if (Crate != "libm" && (Crate != "half" || !Name.contains("from_f64")))
        return;
      Callee = (Crate + "::" + Name).str();
      From = At;
    };
    if (auto Known = Call ? asSoftwareMath(Call->getCalledOperand()->getName())
                          : std::nullopt)
      Consider(Known->IsLibm ? "libm" : "half", Known->Name, From);
    for (const DILocation *At = I.getDebugLoc(); At && At->getInlinedAt();
         At = At->getInlinedAt())
      Consider(crateOf(*At), At->getScope()->getSubprogram()->getName(),
               At->getInlinedAt());
    if (!Callee.empty())
      addOnce(Calls, {placeOf(From, F), Callee});
  }
}

ReportFindings findForReport(Module &M) {
  ReportFindings All;
  for (Function &Kernel : M) {
    if (!isKernel(Kernel) || Kernel.isDeclaration())
      continue;
    KernelFindings &Found = All[Kernel.getName()];
    Found.MaxThreads = launchBound(Kernel);
    for (GlobalValue *GV : reachableFrom(Kernel)) {
      auto *F = dyn_cast<Function>(GV);
      // mark-cold has told what only formats text or panics.
      if (!F || F->isDeclaration() || (F->hasOptSize() && !Kernel.hasOptSize()))
        continue;
      // Its callers name it, and its insides are not the user's to change.
      if (StringRef(displayName(F->getName())).starts_with("libm::"))
        continue;
      findSoftwareMath(*F, Found.SoftwareCalls);
      findChecks(*F, Found.ChecksInLoops);
      findArrays(*F, Found.LocalArrays);
    }
  }
  return All;
}

} // namespace ptxforge
