// Rust passes a panic the address of a constant that holds the file and the
// line. One new line in a file changes all those below it, and their names; if
// the optimizer saw them, each kernel there would miss the cache.
//
// So the places of a function go into one table, which is named after the
// function and is not known to be constant. That also keeps down the number of
// variables, each of which takes ptxas a slot in a bank of 64 KiB.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ptxforge {

/// Whether \p GV is a core::panic::Location: the address and the length of a
/// name that a zero follows, a line and a column.
static bool isPlace(const GlobalVariable &GV) {
  if (!GV.isConstant() || !GV.hasPrivateLinkage() || !GV.hasGlobalUnnamedAddr())
    return false;
  const auto *Fields = dyn_cast<ConstantStruct>(GV.getInitializer());
  if (!Fields || Fields->getNumOperands() != 2)
    return false;
  const auto *Numbers = dyn_cast<ConstantDataArray>(Fields->getOperand(1));
  StringRef File;
  return Numbers && Numbers->isString() && Numbers->getNumElements() == 16 &&
         isa<GlobalVariable>(Fields->getOperand(0)) &&
         getConstantStringInfo(Fields->getOperand(0), File, false) &&
         File.ends_with('\0') &&
         support::endian::read64le(Numbers->getAsString().data()) ==
             File.size() - 1;
}

static void gatherPlaces(Function &F) {
  MapVector<Constant *, SmallVector<Use *, 1>> Places;
  for (Instruction &I : instructions(F))
    for (Use &Operand : I.operands())
      if (auto *GV = dyn_cast<GlobalVariable>(Operand);
          GV && isa<CallInst, PHINode, SelectInst>(I) && isPlace(*GV))
        Places[GV->getInitializer()].push_back(&Operand);
  if (Places.empty())
    return;
  Constant *All = ConstantStruct::getAnon(to_vector(Places.keys()), true);
  auto *Table =
      new GlobalVariable(*F.getParent(), All->getType(), /*isConstant=*/false,
                         GlobalValue::InternalLinkage, All,
                         "places_" + utohexstr(xxh3_64bits(F.getName()), true));
  Table->setExternallyInitialized(true);
  Table->setAlignment(Align(8));
  constexpr uint64_t PlaceBytes = 24;
  Type *Word = Type::getInt64Ty(F.getContext());
  for (auto [Index, Uses] : enumerate(Places.values()))
    for (Use *U : Uses)
      U->set(ConstantExpr::getInBoundsGetElementPtr(
          Type::getInt8Ty(F.getContext()), Table,
          ConstantInt::get(Word, Index * PlaceBytes)));
}

void hidePlaces(Module &M, PassContext &) {
  SmallVector<GlobalValue *> Halts;
  for (Function &F : M)
    if (F.hasFnAttribute(HaltAttribute))
      Halts.push_back(&F);
  if (Halts.empty())
    return;
  GlobalSet Panicking = reaching(Halts);
  for (Function &F : M)
    if (Panicking.contains(&F))
      gatherPlaces(F);
  dropDead(M);
}

} // namespace ptxforge
