#include "passes/utils/PointerUses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ptxforge {

static bool passesThrough(const User &U, Through Steps) {
  return isa<GEPOperator>(U) ||
         (Steps >= Through::Casts && isa<AddrSpaceCastOperator>(U)) ||
         (Steps >= Through::Choices && isa<PHINode, SelectInst>(U));
}

SmallVector<Use *> finalUses(Value &Pointer, Through Steps) {
  SmallVector<Use *> Found;
  SmallSetVector<Value *, 8> Pointers;
  Pointers.insert(&Pointer);
  for (size_t Next = 0; Next < Pointers.size(); ++Next) {
    for (Use &U : Pointers[Next]->uses()) {
      if (passesThrough(*U.getUser(), Steps))
        Pointers.insert(U.getUser());
      else
        Found.push_back(&U);
    }
  }
  return Found;
}

bool onlyReads(const Use &U) {
  return isa<LoadInst, ICmpInst>(U.getUser()) ||
         (isa<MemTransferInst>(U.getUser()) && U.getOperandNo() == 1);
}

} // namespace ptxforge
