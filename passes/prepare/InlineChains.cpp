// The inliner works from the callees up, so in a long chain of functions that
// are each called once, it copies and cleans up the last one again for every
// link. This inlines such a chain from the top down, which copies each once.

#include "passes/Passes.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {

/// The last links are left to the inliner, and so is all of a usual program.
static constexpr unsigned ShortChain = 48;
/// In instructions. The inliner decides whether to join pieces of this size.
static constexpr size_t LongestPiece = 1000;

/// Null unless that is the one use of \p F, and nothing speaks against
/// inlining.
static CallBase *onlyCall(Function &F) {
  auto *Call = F.hasLocalLinkage() && F.hasOneUse()
                   ? dyn_cast<CallBase>(F.user_back())
                   : nullptr;
  return Call && Call->getCalledFunction() == &F && !Call->isNoInline() &&
                 !Call->getCaller()->hasOptNone() &&
                 AttributeFuncs::areInlineCompatible(*Call->getCaller(), F)
             ? Call
             : nullptr;
}

void inlineChains(Module &M, PassContext &) {
  DenseMap<Function *, SmallVector<Function *, 1>> Callees;
  SmallVector<Function *> TopDown;
  for (Function &F : M)
    if (CallBase *Call = onlyCall(F))
      Callees[Call->getCaller()].push_back(&F);
    else
      TopDown.push_back(&F);
  size_t Tops = TopDown.size();
  for (size_t Next = 0; Next < TopDown.size(); ++Next)
    append_range(TopDown, Callees.lookup(TopDown[Next]));

  DenseMap<Function *, unsigned> Heights;
  for (Function *F : reverse(drop_begin(TopDown, Tops))) {
    unsigned Height = Heights.lookup(F) + 1;
    unsigned &Above = Heights[onlyCall(*F)->getCaller()];
    Above = std::max(Above, Height);
  }

  DenseMap<Function *, size_t> Added;
  for (Function *F : drop_begin(TopDown, Tops)) {
    CallBase *Call = Heights.lookup(F) >= ShortChain ? onlyCall(*F) : nullptr;
    if (!Call || !isInlineViable(*F).isSuccess())
      continue;
    size_t &Size = Added[Call->getCaller()];
    InlineFunctionInfo Info;
    if ((Size + F->getInstructionCount() > LongestPiece &&
         !F->hasFnAttribute(Attribute::AlwaysInline)) ||
        !InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess())
      continue;
    Size += F->getInstructionCount();
    F->eraseFromParent();
  }
}

} // namespace ptxforge
