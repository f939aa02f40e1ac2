// Two of LLVM's steps on local variables take time in the square of a
// function's size, and have no option. The link puts these in front of them.
//
// For each variable, mem2reg goes through all blocks that a store to it
// dominates. A long function of Rust has thousands of both, though most
// variables live for a few blocks. SSAUpdater looks at just those.
//
// To see if an array is dead, InstCombine goes through all its uses, and does
// so again when one of them changes. A literal has a use for each element.

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

#define PROMOTE                                                                \
  "_ZN4llvm15PromoteMemToRegENS_8ArrayRefIPNS_10AllocaInstEEERNS_"             \
  "13DominatorTreeEPNS_15AssumptionCacheE"
#define VISIT_SITE                                                             \
  "_ZN4llvm16InstCombinerImpl14visitAllocSiteERNS_11InstructionE"

namespace llvm {
class AssumptionCache;
class DominatorTree;
class InstCombinerImpl;
} // namespace llvm

namespace ptxforge {

static constexpr size_t MostBlocksToPromote = 2048, MostBlocksToSearch = 64,
                        MostUsesOfDead = 256;

/// Whether \p Slot lives in several blocks, but few. With one, mem2reg is
/// quick; with many, each load would take a long search.
static bool isShortLived(AllocaInst &Slot) {
  SmallPtrSet<BasicBlock *, 8> Setting;
  SmallSetVector<BasicBlock *, 8> Live;
  for (User *U : Slot.users()) {
    BasicBlock *BB = cast<Instruction>(U)->getParent();
    Live.insert(BB);
    if (!isa<LoadInst>(U))
      Setting.insert(BB);
  }
  for (size_t Next = 0; Next < Live.size(); ++Next) {
    if (Setting.contains(Live[Next]))
      continue;
    if (Live.size() > MostBlocksToSearch ||
        Live[Next]->hasNPredecessorsOrMore(MostBlocksToSearch))
      return false;
    Live.insert_range(predecessors(Live[Next]));
  }
  return Live.size() > 1 && Live.size() <= MostBlocksToSearch;
}

/// Returns false, and leaves \p Slot, if it is more than loaded and stored.
static bool promoteBySearch(AllocaInst &Slot) {
  Type *Held = Slot.getAllocatedType();
  if (Slot.isUsedByMetadata() || !all_of(Slot.users(), [&](User *U) {
        return isa<LoadInst, StoreInst>(U) ? getLoadStoreType(U) == Held
                                           : isa<LifetimeIntrinsic>(U);
      }))
    return false;
  // No value is carried from one life to the next, as around a loop.
  for (User *U : make_early_inc_range(Slot.users()))
    if (auto *Marker = dyn_cast<LifetimeIntrinsic>(U)) {
      new StoreInst(UndefValue::get(Held), &Slot, Marker->getIterator());
      Marker->eraseFromParent();
    }
  // SSAUpdater would start with poison, which spoils the fields set beside it.
  new StoreInst(UndefValue::get(Held), &Slot, std::next(Slot.getIterator()));
  SmallVector<Instruction *> Accesses(
      map_range(Slot.users(), [](User *U) { return cast<Instruction>(U); }));
  SSAUpdater Values;
  LoadAndStorePromoter(Accesses, Values).run(Accesses);
  Slot.eraseFromParent();
  return true;
}

void promote(ArrayRef<AllocaInst *>, DominatorTree &,
             AssumptionCache *) asm("__real_" PROMOTE);
// NOLINTNEXTLINE(misc-use-internal-linkage)
void promoteQuickly(ArrayRef<AllocaInst *>, DominatorTree &,
                    AssumptionCache *) asm("__wrap_" PROMOTE);

void promoteQuickly(ArrayRef<AllocaInst *> Slots, DominatorTree &DT,
                    AssumptionCache *Assumptions) {
  SmallVector<AllocaInst *> Rest(Slots);
  if (!Rest.empty() && Rest[0]->getFunction()->size() > MostBlocksToPromote)
    erase_if(Rest, [](AllocaInst *Slot) {
      return isShortLived(*Slot) && promoteBySearch(*Slot);
    });
  promote(Rest, DT, Assumptions);
}

Instruction *removeIfDead(InstCombinerImpl *,
                          Instruction &) asm("__real_" VISIT_SITE);
// NOLINTNEXTLINE(misc-use-internal-linkage)
Instruction *removeIfSmallAndDead(InstCombinerImpl *,
                                  Instruction &) asm("__wrap_" VISIT_SITE);

Instruction *removeIfSmallAndDead(InstCombinerImpl *Combiner,
                                  Instruction &Site) {
  return Site.hasNUsesOrMore(MostUsesOfDead + 1) ? nullptr
                                                 : removeIfDead(Combiner, Site);
}

} // namespace ptxforge
