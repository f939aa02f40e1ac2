#include "passes/diagnose/ReportFindings.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/PointerUses.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

/// The innermost place, through inlining, that is not in Rust's own library.
static SourcePlace placeOf(const Instruction &I) {
  const DILocation *At = I.getDebugLoc();
  auto InLibrary = [](StringRef File) {
    return File.contains("core/src/") || File.contains("alloc/src/");
  };
  while (At && At->getInlinedAt() && InLibrary(At->getFilename()))
    At = At->getInlinedAt();
  if (!At || !At->getLine())
    return {displayName(I.getFunction()->getName()), "", 0};
  const DISubprogram &Owner = *At->getScope()->getSubprogram();
  StringRef Name = Owner.getLinkageName();
  return {displayName(Name.empty() ? Owner.getName() : Name),
          At->getFilename().str(), At->getLine()};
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
      if (!is_contained(Places, Place))
        Places.push_back(Place);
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
      Arrays.push_back({*First, *Size});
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
      findChecks(*F, Found.ChecksInLoops);
      findArrays(*F, Found.LocalArrays);
    }
  }
  return All;
}

} // namespace ptxforge
