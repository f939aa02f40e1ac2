// rustc's jump threading copies a barrier into both arms of a branch, and so
// does its LLVM when it splits a call site. `bar.sync` then hangs, since a warp
// must execute it as one. No version is known to be free of this.
//
// The threads of a warp may meet at different copies of the unaligned form,
// `barrier.sync`. That is slower, so it is for the functions where
// diagnose-barriers has seen a copy, and for those that they call.

#include "passes/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static Intrinsic::ID unalignedForm(Intrinsic::ID ID) {
  using namespace Intrinsic;
  static constexpr std::pair<Intrinsic::ID, Intrinsic::ID> Forms[] = {
      {nvvm_barrier_cta_arrive_aligned_count, nvvm_barrier_cta_arrive_count},
      {nvvm_barrier_cta_red_and_aligned_all, nvvm_barrier_cta_red_and_all},
      {nvvm_barrier_cta_red_and_aligned_count, nvvm_barrier_cta_red_and_count},
      {nvvm_barrier_cta_red_or_aligned_all, nvvm_barrier_cta_red_or_all},
      {nvvm_barrier_cta_red_or_aligned_count, nvvm_barrier_cta_red_or_count},
      {nvvm_barrier_cta_red_popc_aligned_all, nvvm_barrier_cta_red_popc_all},
      {nvvm_barrier_cta_red_popc_aligned_count,
       nvvm_barrier_cta_red_popc_count},
      {nvvm_barrier_cta_sync_aligned_all, nvvm_barrier_cta_sync_all},
      {nvvm_barrier_cta_sync_aligned_count, nvvm_barrier_cta_sync_count},
      {nvvm_barrier_cluster_arrive_aligned, nvvm_barrier_cluster_arrive},
      {nvvm_barrier_cluster_arrive_relaxed_aligned,
       nvvm_barrier_cluster_arrive_relaxed},
      {nvvm_barrier_cluster_wait_aligned, nvvm_barrier_cluster_wait}};
  for (auto [Aligned, Unaligned] : Forms)
    if (ID == Aligned)
      return Unaligned;
  return not_intrinsic;
}

void unalignBarriers(Module &M, PassContext &) {
  SetVector<Function *> Divided;
  for (Function &F : M) {
    if (F.hasFnAttribute(DividedAttribute))
      Divided.insert(&F);
    F.removeFnAttr(DividedAttribute);
  }
  for (size_t Next = 0; Next < Divided.size(); ++Next) {
    for (Instruction &I : instructions(*Divided[Next])) {
      auto *Call = dyn_cast<CallInst>(&I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee)
        continue;
      if (Intrinsic::ID ID = unalignedForm(Callee->getIntrinsicID()))
        Call->setCalledFunction(Intrinsic::getOrInsertDeclaration(&M, ID));
      else
        Divided.insert(Callee);
    }
  }
}

} // namespace ptxforge
