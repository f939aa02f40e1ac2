// Marks as `optsize` the code whose speed cannot matter: what runs only on the
// way to a panic, and text formatting. That is most of a typical module, and
// the optimizer then spends little on it. With -Os or -Oz, all code is marked.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/RuntimeNames.h"
#include "passes/utils/StdNames.h"
#include "support/Demangle.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

/// Whether \p GV is part of core::fmt, or implements one of its traits.
static bool formatsText(const GlobalValue &GV) {
  // Demangling is slow.
  if (!GV.hasLocalLinkage() || !isRustFormatter(GV.getName()))
    return false;
  std::string Name = displayName(GV.getName());
  int Depth = 0;
  for (size_t At = 0; At < Name.size(); ++At) {
    StringRef Before(Name.data(), At);
    Depth += (Name[At] == '<') - (Name[At] == '>' && !Before.ends_with("-"));
    if (StringRef(Name).substr(At).starts_with("core::fmt::") && Depth <= 1 &&
        (Before.empty() || Before == "<" || Before.ends_with(" as ") ||
         Before.ends_with("<impl ")))
      return true;
  }
  return false;
}

static GlobalSet hotReferences(GlobalValue &GV) {
  GlobalSet Named = referencesOf(GV);
  auto *F = dyn_cast<Function>(&GV);
  if (!F)
    return Named;
  SmallPtrSet<const Value *, 8> Hot, Cold;
  for (BasicBlock &BB : *F) {
    // A function that never returns may still be where the work is done.
    auto &Set = isDeadEnd(BB) && !F->doesNotReturn() ? Cold : Hot;
    for (Instruction &I : BB)
      for (Value *Operand : I.operands())
        if (isa<GlobalValue>(Operand))
          Set.insert(Operand);
  }
  Named.remove_if([&](GlobalValue *Other) {
    return Cold.contains(Other) && !Hot.contains(Other);
  });
  return Named;
}

void markCold(Module &M, PassContext &Ctx) {
  OptLevel Level = Ctx.Options.Level;
  SetVector<GlobalValue *> Hot;
  // A program's kernel never returns after `main`, which is no panic for that.
  GlobalValue *Main =
      M.getFunction(std_name::Start) ? M.getFunction("main") : nullptr;
  if (Level != OptLevel::Os && Level != OptLevel::Oz)
    for (GlobalValue &GV : M.global_values())
      if (!GV.hasLocalLinkage() || &GV == Main)
        Hot.insert(&GV);
  for (size_t Next = 0; Next < Hot.size(); ++Next)
    for (GlobalValue *GV : hotReferences(*Hot[Next]))
      if (!formatsText(*GV))
        Hot.insert(GV);

  for (Function &F : M) {
    if (F.isDeclaration() || F.hasOptNone() || Hot.contains(&F))
      continue;
    F.addFnAttr(Attribute::OptimizeForSize);
    if (Level != OptLevel::Os)
      F.addFnAttr(Attribute::MinSize);
  }
}

} // namespace ptxforge
