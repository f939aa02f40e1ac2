// compute-sanitizer names neither a function nor a line by the debug info that
// rustc writes, and can crash on it. So that is given the shape that nvcc's
// has: a unit has a folder, a function stands directly in its unit and has a
// linkage name, and no basic type is empty. No version is known to be free of
// this.

#include "passes/Passes.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool isFullRust(const DICompileUnit *Unit) {
  return Unit && !Unit->isDebugDirectivesOnly() &&
         Unit->getSourceLanguage().getName() == dwarf::DW_LANG_Rust;
}

static void replaceOperand(MDNode &Node, const Metadata *Old, Metadata *New,
                           unsigned From) {
  for (unsigned Index = From; Old && Index < Node.getNumOperands(); ++Index)
    if (Node.getOperand(Index) == Old)
      return Node.replaceOperandWith(Index, New);
}

/// Makes `()` and `!` empty structs, as other tuples are.
static void replaceEmptyBasicTypes(Module &M) {
  SetVector<MDNode *> Nodes(from_range, M.debug_compile_units());
  for (Function &F : M) {
    if (F.getSubprogram())
      Nodes.insert(F.getSubprogram());
    for (Instruction &I : instructions(F)) {
      if (I.getDebugLoc())
        Nodes.insert(I.getDebugLoc());
      for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
        Nodes.insert(Record.getVariable());
    }
  }
  for (size_t Next = 0; Next < Nodes.size(); ++Next) {
    MDNode *Node = Nodes[Next];
    for (auto [Index, Operand] : enumerate(Node->operands()))
      if (auto *Basic = dyn_cast_or_null<DIBasicType>(Operand);
          Basic && Basic->getTag() == dwarf::DW_TAG_base_type &&
          !Basic->getSizeInBits())
        Node->replaceOperandWith(Index,
                                 DIBuilder(M).createStructType(
                                     nullptr, Basic->getName(), nullptr, 0,
                                     Basic->getSizeInBits(), 0,
                                     DINode::FlagZero, nullptr, DINodeArray()));
      else if (auto *Inner = dyn_cast_or_null<MDNode>(Operand))
        Nodes.insert(Inner);
  }
}

void flattenDebugScopes(Module &M, PassContext &) {
  if (none_of(M.debug_compile_units(), isFullRust))
    return;
  LLVMContext &Context = M.getContext();
  for (DICompileUnit *Unit : M.debug_compile_units())
    if (isFullRust(Unit) && Unit->getDirectory().empty())
      replaceOperand(*Unit, Unit->getFile(),
                     DIFile::get(Context, Unit->getFilename(), "."), 0);
  for (Function &F : M)
    if (DISubprogram *Info = F.getSubprogram();
        Info && isFullRust(Info->getUnit()))
      Info->replaceLinkageName(MDString::get(Context, F.getName()));
  replaceEmptyBasicTypes(M);
  DebugInfoFinder Found;
  Found.processModule(M);
  for (DISubprogram *Info : Found.subprograms()) {
    if (!Info->isDistinct() || !isFullRust(Info->getUnit()))
      continue;
    // The first operand is the file, which may be the scope too.
    replaceOperand(*Info, Info->getScope(), Info->getFile(), 1);
    replaceOperand(*Info, Info->getDeclaration(), nullptr, 1);
  }
}

} // namespace ptxforge
