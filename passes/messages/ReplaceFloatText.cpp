// core formats a float with two algorithms and their tables, in kilobytes of
// stack, and ptxas takes seconds over them. The device crate has formatters
// that write the same text, and names them in a table so that they are
// imported. Here they take the place of core's.

#include "passes/Passes.h"
#include "passes/messages/CrateItems.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static void withdraw(GlobalVariable &Table) {
  Table.setInitializer(Constant::getNullValue(Table.getValueType()));
  for (User *U : make_early_inc_range(Table.users()))
    if (auto *Load = dyn_cast<LoadInst>(U); Load && Load->use_empty())
      Load->eraseFromParent();
}

void replaceFloatText(Module &M, PassContext &) {
  StringMap<GlobalValue *> Ours;
  for (GlobalValue *Table : findRustItems(M, "ptxforge::decimal::FORMATTERS")) {
    for (GlobalValue *GV : referencesOf(*Table))
      if (std::optional<Formatter> Known = asFormatter(*GV))
        Ours.try_emplace((Known->Type.ends_with("::Single") ? "f32" : "f64") +
                             Known->Trait,
                         GV);
    if (auto *Variable = dyn_cast<GlobalVariable>(Table))
      withdraw(*Variable);
  }
  if (Ours.empty())
    return;
  for (Function &F : M) {
    // Demangling is slow.
    if (!F.getName().contains("4core3fmt5float"))
      continue;
    if (std::optional<Formatter> Known = asFormatter(F))
      if (GlobalValue *New = Ours.lookup(Known->Type + Known->Trait);
          New && New->getValueType() == F.getValueType())
        F.replaceAllUsesWith(New);
  }
  dropDead(M);
}

} // namespace ptxforge
