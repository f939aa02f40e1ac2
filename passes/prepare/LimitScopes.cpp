// Each `let` of Rust opens a scope of debug info inside that of the last, and
// LLVM's verifier and backend go up the whole chain for each instruction. With
// thousands of them, that takes time in the square of their number.
//
// So a scope that lies too deep is moved up, into the deepest one that stays,
// which also gets its variables. A debugger then shows those from there on,
// before they have a value. Lines are as they were.

#include "passes/Passes.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static constexpr unsigned DeepestScope = 128;

namespace {
class ScopeLimiter {
public:
  /// Moves \p Scope and those above it as needed. Returns its new parent, or
  /// null if it stays.
  DILocalScope *limit(Metadata *Scope) {
    SmallVector<DILexicalBlockBase *> Path;
    Place Above;
    while (auto *Block = dyn_cast_or_null<DILexicalBlockBase>(Scope)) {
      auto [Known, IsNew] = Places.try_emplace(Block);
      Above = Known->second;
      if (!IsNew)
        break;
      Path.push_back(Block);
      Scope = Block->getRawScope();
    }
    for (DILexicalBlockBase *Block : reverse(Path)) {
      if (++Above.Depth <= DeepestScope)
        Above.Deepest = Block;
      else
        Block->replaceOperandWith(/*the scope*/ 1, Above.Deepest);
      Places[Block] = Above;
    }
    return Above.Depth > DeepestScope ? Above.Deepest : nullptr;
  }

private:
  /// Of a scope as it was, with the deepest one that stays, of it and above it.
  struct Place {
    unsigned Depth = 0;
    DILocalScope *Deepest = nullptr;
  };
  DenseMap<const Metadata *, Place> Places;
};
} // namespace

static void limitScopeOf(DbgVariableRecord &Record, ScopeLimiter &Scopes) {
  auto *Variable = dyn_cast_or_null<DILocalVariable>(Record.getRawVariable());
  auto *At = dyn_cast_or_null<DILocation>(Record.getDebugLoc().getAsMDNode());
  DILocalScope *Parent = At ? Scopes.limit(At->getRawScope()) : nullptr;
  if (!Variable || !Parent)
    return;
  // The backend goes by the one or by the other.
  Record.setDebugLoc(DILocation::get(At->getContext(), At->getLine(),
                                     At->getColumn(), Parent,
                                     At->getRawInlinedAt()));
  if (Scopes.limit(Variable->getRawScope()))
    Variable->replaceOperandWith(/*the scope*/ 0, Parent);
}

void limitScopes(Module &M) {
  ScopeLimiter Scopes;
  for (Function &F : M) {
    if (!F.hasMetadata(LLVMContext::MD_dbg))
      continue;
    for (Instruction &I : instructions(F)) {
      if (auto *At =
              dyn_cast_or_null<DILocation>(I.getDebugLoc().getAsMDNode()))
        Scopes.limit(At->getRawScope());
      for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
        limitScopeOf(Record, Scopes);
    }
  }
}

} // namespace ptxforge
