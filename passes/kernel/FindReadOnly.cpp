// rustc says of a function's `&[T]` that nothing writes it during the call, and
// the inliner turns that into alias scopes. If the call is made once and holds
// all that a kernel writes, as with `#[kernel]`, the memory is read-only
// throughout. ptxas hears of that, and lets such loads pass stores and
// barriers.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace ptxforge {

/// Whether \p I may change global memory, or let in another thread's change.
static bool mayChangeGlobal(const Instruction &I) {
  if (!I.mayWriteToMemory() || isInvisible(I) || isHalt(I))
    return false;
  if (const auto *Store = dyn_cast<StoreInst>(&I); Store && Store->isSimple())
    return !is_contained({ADDRESS_SPACE_SHARED, ADDRESS_SPACE_LOCAL},
                         Store->getPointerAddressSpace());
  const auto *Call = dyn_cast<CallBase>(&I);
  return !Call || !Call->onlyAccessesInaccessibleMemory();
}

/// The scopes that start once, and whose memory nothing in \p F changes.
static SmallPtrSet<const Metadata *, 8>
findUnwritten(Function &F, FunctionAnalysisManager &FAM) {
  SmallPtrSet<const Metadata *, 8> Scopes, Repeated;
  for (Instruction &I : instructions(F)) {
    auto *Start = dyn_cast<NoAliasScopeDeclInst>(&I);
    if (!Start)
      continue;
    const Metadata *Scope = Start->getScopeList()->getOperand(0);
    if (!Scopes.insert(Scope).second ||
        FAM.getResult<LoopAnalysis>(F).getLoopFor(I.getParent()))
      Repeated.insert(Scope);
  }
  Scopes.remove_if([&](const Metadata *S) { return Repeated.contains(S); });
  for (Instruction &I : instructions(F)) {
    if (Scopes.empty() || !mayChangeGlobal(I))
      continue;
    SmallPtrSet<const Metadata *, 8> Spared;
    if (const MDNode *List = I.getMetadata(LLVMContext::MD_noalias))
      for (const Metadata *Scope : List->operands())
        if (Scopes.contains(Scope))
          Spared.insert(Scope);
    Scopes = std::move(Spared);
  }
  return Scopes;
}

bool findReadOnly(Function &F, FunctionAnalysisManager &FAM) {
  if (!isKernel(F))
    return false;
  auto Unwritten = findUnwritten(F, FAM);
  auto DomainOf = [](const Metadata *Scope) {
    return cast<MDNode>(Scope)->getOperand(1).get();
  };
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    auto *Load = dyn_cast<LoadInst>(&I);
    const MDNode *Own = I.getMetadata(LLVMContext::MD_alias_scope);
    if (!Load || !Own || !Load->isSimple() ||
        Load->getPointerAddressSpace() != ADDRESS_SPACE_GLOBAL)
      continue;
    // It may read through any of several parameters of one call.
    if (any_of(Own->operands(), [&](const Metadata *One) {
          return Unwritten.contains(One) &&
                 all_of(Own->operands(), [&](const Metadata *Other) {
                   return DomainOf(Other) != DomainOf(One) ||
                          Unwritten.contains(Other);
                 });
        })) {
      I.setMetadata(LLVMContext::MD_invariant_load,
                    MDNode::get(F.getContext(), {}));
      Changed = true;
    }
  }
  return Changed;
}

} // namespace ptxforge
