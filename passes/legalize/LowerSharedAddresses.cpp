// The address of a shared variable is not known until a kernel runs, so PTX
// allows none in an initializer. A table that holds one, and that nothing
// writes, moves to shared memory itself, and every kernel that can reach it
// fills it in on entry. All threads store the same bytes, and each stores
// before it reads, so no barrier is needed.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "passes/utils/PointerUses.h"
#include "support/Demangle.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace ptxforge {

static bool isOnlyRead(GlobalVariable &GV) {
  return GV.isConstant() || all_of(finalUses(GV, Through::Choices),
                                   [](const Use *U) { return onlyReads(*U); });
}

/// The variables whose initializers lead to shared memory.
static SetVector<GlobalVariable *> findTables(Module &M) {
  SetVector<GlobalVariable *> Tables;
  auto AddHoldersOf = [&](const GlobalVariable &GV) {
    for (const Value *User : usersOf(GV))
      if (auto *Holder = dyn_cast<GlobalVariable>(User);
          Holder && !isLLVMList(*Holder))
        Tables.insert(const_cast<GlobalVariable *>(Holder));
  };
  for (GlobalVariable &GV : M.globals())
    if (GV.getAddressSpace() == ADDRESS_SPACE_SHARED)
      AddHoldersOf(GV);
  for (size_t Next = 0; Next < Tables.size(); ++Next)
    AddHoldersOf(*Tables[Next]);
  return Tables;
}

/// Stores field by field: the backend is slow on a large aggregate.
static void storeConstant(IRBuilderBase &B, Constant *C, Value *To,
                          Align Alignment) {
  if (!isa<ConstantAggregate>(C) || C->getType()->isVectorTy()) {
    B.CreateAlignedStore(C, To, Alignment);
    return;
  }
  const DataLayout &DL = B.GetInsertBlock()->getDataLayout();
  for (auto [Index, Field] : enumerate(C->operands())) {
    uint64_t Offset = DL.getIndexedOffsetInType(
        C->getType(), {B.getInt32(0), B.getInt32(Index)});
    storeConstant(B, cast<Constant>(Field),
                  B.CreateConstGEP1_64(B.getInt8Ty(), To, Offset),
                  commonAlignment(Alignment, Offset));
  }
}

/// Whether the pointers to \p Table can change their address space: they are
/// generic, or only indexed, loaded from and made generic.
static bool canRetype(GlobalVariable &Table) {
  if (Table.getAddressSpace() == ADDRESS_SPACE_GENERIC)
    return true;
  Constant *Self = &Table;
  convertUsersOfConstantsToInstructions(Self);
  return all_of(finalUses(Table, Through::Offsets), [](const Use *U) {
    // Another table would hold an address in the old space.
    return isa<LoadInst, AddrSpaceCastOperator>(U->getUser()) &&
           !isa<ConstantExpr>(U->get());
  });
}

/// Retypes what canRetype accepted, now that the table is shared.
static void retypeUsers(Value &Old, Value &New) {
  assert(New.getType()->getPointerAddressSpace() == ADDRESS_SPACE_SHARED &&
         "the table must have moved");
  for (Use &U : make_early_inc_range(Old.uses())) {
    auto *I = dyn_cast<Instruction>(U.getUser());
    if (!I)
      continue;
    U.set(&New);
    if (isa<GetElementPtrInst>(I)) {
      I->mutateType(New.getType());
      retypeUsers(*I, *I);
    }
  }
}

void lowerSharedAddresses(Module &M, PassContext &Ctx) {
  SetVector<GlobalVariable *> Tables = findTables(M);
  if (Tables.empty())
    return;
  bool Movable = true;
  for (GlobalVariable *Table : Tables) {
    if (!Table->isExternallyInitialized() && Table->hasLocalLinkage() &&
        isOnlyRead(*Table) && canRetype(*Table))
      continue;
    Movable = false;
    Locator Where(M);
    Ctx.Diag.error(
        "the initializer of " + displayName(Table->getName()) +
        " holds an address in shared memory, which is known only at run time" +
        note("defined as " + nameAndFile(*Table)) +
        Where.describeUsers(*Table) +
        help("make the variable a constant that is not exported, or store the "
             "address from the kernel"));
  }
  if (!Movable)
    return;

  SmallVector<GlobalVariable *> Moved;
  for (GlobalVariable *Table : Tables) {
    Table->setAlignment(M.getDataLayout().getPreferredAlign(Table));
    PointerType *OldType = Table->getType();
    Moved.push_back(moveToAddressSpace(*Table, ADDRESS_SPACE_SHARED));
    if (OldType->getAddressSpace() != ADDRESS_SPACE_GENERIC)
      retypeUsers(*ConstantExpr::getAddrSpaceCast(Moved.back(), OldType),
                  *Moved.back());
  }
  for (Function &F : M) {
    if (F.isDeclaration() || (F.hasLocalLinkage() && !isKernel(F)))
      continue;
    GlobalSet Reached = reachableFrom(F);
    IRBuilder<> B(&F.front(), F.front().getFirstNonPHIOrDbgOrAlloca());
    for (GlobalVariable *Table : Moved)
      if (Reached.contains(Table))
        storeConstant(B, Table->getInitializer(), Table,
                      Table->getAlign().valueOrOne());
  }
  for (GlobalVariable *Table : Moved) {
    Table->setConstant(false);
    Table->setInitializer(UndefValue::get(Table->getValueType()));
  }
  // What was inferred while the tables were constant no longer holds.
  for (Function &F : M)
    if (!F.isDeclaration())
      F.removeFnAttr(Attribute::Memory);
}

} // namespace ptxforge
