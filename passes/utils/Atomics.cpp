#include "passes/utils/Atomics.h"
#include "passes/PassOptions.h"
#include "passes/utils/IRUtils.h"
#include "target/backend/Compat.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace ptxforge {

StringRef ptxName(Scope S) {
  constexpr StringLiteral Names[] = {"", "cta", "cluster", "gpu", "sys"};
  return Names[static_cast<size_t>(S)];
}

Atomic::Atomic(Instruction &I) {
  auto Access = [&](auto *Op, Type *T, AtomicOrdering Order) {
    Pointer = &Op->getOperandUse(Op->getPointerOperandIndex());
    ValueType = T;
    Alignment = Op->getAlign();
    Ordering = Order;
  };
  if (auto *Load = dyn_cast<LoadInst>(&I))
    Access(Load, Load->getType(), Load->getOrdering());
  else if (auto *Store = dyn_cast<StoreInst>(&I))
    Access(Store, Store->getValueOperand()->getType(), Store->getOrdering());
  else if (auto *Rmw = dyn_cast<AtomicRMWInst>(&I))
    Access(Rmw, Rmw->getType(), Rmw->getOrdering());
  else if (auto *Cas = dyn_cast<AtomicCmpXchgInst>(&I))
    Access(Cas, Cas->getNewValOperand()->getType(), Cas->getMergedOrdering());
  else
    Ordering = cast<FenceInst>(I).getOrdering();

  SyncScope::ID ID = getAtomicSyncScopeID(&I).value_or(SyncScope::System);
  TheScope = StringSwitch<std::optional<Scope>>(
                 I.getContext().getSyncScopeName(ID).value_or(""))
                 .Case("singlethread", Scope::Thread)
                 .Case("block", Scope::Block)
                 .Case("cluster", Scope::Cluster)
                 .Case("device", Scope::Device)
                 .Case("", Scope::System)
                 .Default(std::nullopt);
}

Scope Atomic::scope(const PassOptions &Options) const {
  return std::min(TheScope.value_or(Scope::System),
                  Options.DeviceScopeAtomics ? Scope::Device : Scope::System);
}

bool Atomic::isPrivate() const {
  if (!Pointer)
    return false;
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer->get(), Objects, nullptr, /*MaxLookup=*/0);
  auto InPrivateSpace = [](const Value *V) {
    return is_contained<unsigned>(
        {ADDRESS_SPACE_LOCAL, ADDRESS_SPACE_CONST, ParamAddressSpace},
        V->getType()->getPointerAddressSpace());
  };
  return InPrivateSpace(Pointer->get()) ||
         all_of(Objects, [&](const Value *Object) {
           const auto *Arg = dyn_cast<Argument>(Object);
           return isa<AllocaInst>(Object) || (Arg && Arg->hasByValAttr()) ||
                  InPrivateSpace(Object);
         });
}

SmallVector<Instruction *> findAtomics(Module &M) {
  return findInstructions(M, [](Instruction &I) { return I.isAtomic(); });
}

bool spells(const Instruction &I, ArrayRef<StringRef> Words) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->isInlineAsm() && any_of(Words, [&](StringRef Word) {
           return cast<InlineAsm>(Call->getCalledOperand())
               ->getAsmString()
               .contains(Word);
         });
}

bool isSynchronizing(const Instruction &I) {
  return I.isAtomic() || I.isVolatile() ||
         spells(I, {"atom.", ".acquire", ".relaxed", ".release", ".volatile"});
}

void narrowToDevice(Function &F) {
  SyncScope::ID Device = F.getContext().getOrInsertSyncScopeID("device");
  for (BasicBlock &BB : F)
    for (Instruction &I : BB)
      if (getAtomicSyncScopeID(&I) == SyncScope::System)
        setAtomicSyncScopeID(&I, Device);
}

} // namespace ptxforge
