// For each test of a value, GVN and the backend go through all its other tests.
// A generated `match` has thousands on the length of one slice, which takes
// time in the square of their number. So they are dealt into groups, and each
// group but the first tests a copy that LLVM cannot see through, and ptxas can.
// All that is lost is what one group's tests would have told another's.

#include "passes/Passes.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace ptxforge {

static constexpr size_t MostTests = 256, TestsOfRelay = 128;

/// The number keeps LLVM from joining it with the value's other relays.
static Value *createRelay(IRBuilder<> &B, Value &V, size_t Number) {
  unsigned Bits = V.getType()->getIntegerBitWidth();
  CallInst *Relay = B.CreateCall(
      InlineAsm::get(FunctionType::get(V.getType(), V.getType(), false),
                     "mov.b" + utostr(Bits) + " $0, $1; // " + utostr(Number),
                     Bits == 64 ? "=l,l" : "=r,r", /*hasSideEffects=*/false),
      &V);
  Relay->setDoesNotAccessMemory();
  Relay->setDoesNotThrow();
  Relay->addFnAttr(Attribute::WillReturn);
  return Relay;
}

bool relayCompared(Function &F, AnalysisManager<Function> &FAM) {
  if (F.getInstructionCount() <= MostTests)
    return false;
  // In this order, a group's tests lie near each other.
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  MapVector<Value *, SmallVector<Use *, 2>> Tests;
  for (DomTreeNode *Node : depth_first(&DT))
    for (Instruction &I : *Node->getBlock())
      if (isa<ICmpInst>(I))
        for (Use &U : I.operands())
          if (!isa<Constant>(U) &&
              (U->getType()->isIntegerTy(32) || U->getType()->isIntegerTy(64)))
            Tests[U].push_back(&U);

  bool Changed = false;
  for (auto &[V, Uses] : Tests) {
    if (Uses.size() <= MostTests)
      continue;
    auto *Made = dyn_cast<Instruction>(V);
    auto Place = Made ? Made->getInsertionPointAfterDef()
                      : F.front().getFirstNonPHIOrDbgOrAlloca();
    if (!Place)
      continue;
    IRBuilder<> B((*Place)->getParent(), *Place);
    Value *Relay = V;
    for (auto [Index, U] : enumerate(Uses)) {
      if (Index && Index % TestsOfRelay == 0)
        Relay = createRelay(B, *V, Index / TestsOfRelay);
      U->set(Relay);
    }
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge
