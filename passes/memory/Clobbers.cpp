#include "passes/memory/Clobbers.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

/// Whether \p Write comes before \p Early on all ways there.
static bool precedes(MemoryAccess *Write, Instruction &Early,
                     MemorySSA &Memory) {
  if (Memory.isLiveOnEntryDef(Write))
    return true;
  DominatorTree &DT = Memory.getDomTree();
  auto *Def = dyn_cast<MemoryDef>(Write);
  return Def ? DT.dominates(Def->getMemoryInst(), &Early)
             : DT.dominates(Write->getBlock(), Early.getParent());
}

bool readsTheSameAt(LoadInst &Late, Instruction &Early,
                    FunctionAnalysisManager &FAM) {
  Function &F = *Late.getFunction();
  MemorySSA &Memory = FAM.getResult<MemorySSAAnalysis>(F).getMSSA();
  MemoryUseOrDef *Read = Memory.getMemoryAccess(&Late);
  if (!Read)
    return false;
  if (Late.hasMetadata(LLVMContext::MD_invariant_load))
    return true;
  // Two buffers that take turns lie apart in each iteration, but a load reads
  // what the one before has stored. MemorySSA's walker overlooks that.
  BatchAAResults AA(FAM.getResult<AAManager>(F));
  if (!Memory.getDomTree().dominates(
          Late.getPointerOperand()->stripInBoundsConstantOffsets(), &Early))
    AA.enableCrossIterationMode();
  constexpr size_t MaxWrites = 100;
  SmallSetVector<MemoryAccess *, 16> Writes;
  Writes.insert(Read->getDefiningAccess());
  for (size_t Next = 0; Next < Writes.size(); ++Next) {
    MemoryAccess *Write = Writes[Next];
    if (precedes(Write, Early, Memory))
      continue;
    auto *Def = dyn_cast<MemoryDef>(Write);
    if (Writes.size() > MaxWrites ||
        (Def && isModSet(AA.getModRefInfo(Def->getMemoryInst(),
                                          MemoryLocation::get(&Late)))))
      return false;
    Writes.insert_range(make_range(Write->defs_begin(), Write->defs_end()));
  }
  return true;
}

} // namespace ptxforge
