// Code that holds a reference loads each field where it needs it, and waits for
// memory each time. A field in the same aligned chunk as an earlier one is
// loaded beside that one, where the backend makes one instruction of the two.
// The early load cannot fault, since a chunk is all in one page.

#include "passes/Passes.h"
#include "passes/memory/AlignedChunks.h"
#include "passes/memory/Clobbers.h"
#include "passes/utils/Checks.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

bool mergeLoads(Function &F, FunctionAnalysisManager &FAM) {
  struct Move {
    FieldAccess Late;
    Value *Base;
    Instruction *Early;
    Align Known;
  };
  SmallVector<Move> Moves;
  for (const Record &R : findRecords(F)) {
    auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
    SmallVector<std::pair<Instruction *, Chunk>> Staying;
    for (const FieldAccess &A : R.Accesses) {
      if (!isa<LoadInst>(A.I))
        continue;
      const auto *Partner = find_if(Staying, [&](const auto &Load) {
        auto [Early, Around] = Load;
        return Around.holds(A) &&
               DT.properlyDominates(Early->getParent(), A.I->getParent()) &&
               readsTheSameAt(cast<LoadInst>(*A.I), *Early, FAM);
      });
      if (Partner == Staying.end())
        Staying.emplace_back(A.I, chunkAround(A, R, DT));
      else
        Moves.push_back({A, R.Base, Partner->first,
                         commonAlignment(Align(Partner->second.Bytes),
                                         A.Offset - Partner->second.Begin)});
    }
  }
  for (auto [Late, Base, Early, Known] : Moves) {
    auto &Load = *cast<LoadInst>(Late.I);
    IRBuilder<> B(Early->getNextNode());
    Load.setOperand(0, B.CreatePtrAdd(Base, B.getInt64(Late.Offset)));
    Load.moveBefore(B.GetInsertPoint());
    Load.setAlignment(Known);
    Load.dropUBImplyingAttrsAndMetadata(
        {LLVMContext::MD_invariant_load,
         F.getContext().getMDKindID(ReadAheadTag)});
    Load.updateLocationAfterHoist();
  }
  return !Moves.empty();
}

} // namespace ptxforge
