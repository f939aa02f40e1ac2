// Gives their meaning to the keywords and variables that our header keywords.h
// defines: those as annotations, these as variables that exist nowhere.

#include "passes/prepare/Frontends.h"
#include "passes/utils/IRUtils.h"
#include "support/Demangle.h"
#include "target/Gpu.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace ptxforge {
namespace {
struct IndexVariable {
  StringLiteral Name;
  std::array<Intrinsic::ID, 3> Registers;
};
} // namespace

#define INDEX(NAME)                                                            \
  {                                                                            \
    "ptxforge." #NAME, {                                                       \
      Intrinsic::nvvm_read_ptx_sreg_##NAME##_x,                                \
          Intrinsic::nvvm_read_ptx_sreg_##NAME##_y,                            \
          Intrinsic::nvvm_read_ptx_sreg_##NAME##_z                             \
    }                                                                          \
  }
static constexpr IndexVariable IndexVariables[] = {INDEX(tid), INDEX(ctaid),
                                                   INDEX(ntid), INDEX(nctaid)};
#undef INDEX

/// Replaces each load of one member with a read of its register.
static void readMembers(GlobalVariable &Variable, const IndexVariable &Index) {
  const DataLayout &Layout = Variable.getDataLayout();
  SmallVector<User *> Work(Variable.users());
  SmallVector<std::pair<LoadInst *, Intrinsic::ID>> Reads;
  while (!Work.empty()) {
    User *U = Work.pop_back_val();
    if (isa<GEPOperator, AddrSpaceCastOperator>(U))
      append_range(Work, U->users());
    auto *Load = dyn_cast<LoadInst>(U);
    int64_t Offset = 0;
    if (Load && Load->getType()->isIntegerTy(32) &&
        GetPointerBaseWithConstantOffset(Load->getPointerOperand(), Offset,
                                         Layout) == &Variable &&
        is_contained({0, 4, 8}, Offset))
      Reads.emplace_back(Load, Index.Registers[Offset / 4]);
  }
  for (auto [Load, Register] : Reads)
    replaceAndErase(*Load, IRBuilder<>(Load).CreateIntrinsic(Register, {}));
}

/// Gives each function that needs the variable's address a copy of its own.
static void copyToStacks(GlobalVariable &Variable, const IndexVariable &Index) {
  convertUsersOfConstantsToInstructions({&Variable});
  DenseMap<Function *, Value *> Copies;
  for (Use &U : make_early_inc_range(Variable.uses())) {
    auto *I = dyn_cast<Instruction>(U.getUser());
    if (!I)
      continue;
    Value *&Copy = Copies[I->getFunction()];
    if (!Copy) {
      IRBuilder<> B(&I->getFunction()->getEntryBlock().front());
      Value *Slot = B.CreateAlloca(ArrayType::get(B.getInt32Ty(), 3));
      for (auto [At, Register] : enumerate(Index.Registers))
        B.CreateStore(B.CreateIntrinsic(Register, {}),
                      B.CreateConstInBoundsGEP1_32(B.getInt32Ty(), Slot, At));
      Copy = B.CreateAddrSpaceCast(Slot, Variable.getType());
    }
    if (isa<AddrSpaceCastInst>(I))
      I->replaceAllUsesWith(Copy->stripPointerCasts());
    U.set(Copy);
  }
}

void lowerIndexVariables(Module &M, bool IsLastChance) {
  for (const IndexVariable &Index : IndexVariables) {
    GlobalVariable *Variable = M.getNamedGlobal(Index.Name);
    if (!Variable)
      continue;
    readMembers(*Variable, Index);
    if (IsLastChance)
      copyToStacks(*Variable, Index);
    Variable->removeDeadConstantUsers();
    if (Variable->use_empty())
      Variable->eraseFromParent();
  }
}

static void narrowScope(Function &F, StringRef Name) {
  SyncScope::ID Scope = F.getContext().getOrInsertSyncScopeID(Name);
  for (Instruction &I : instructions(F)) {
    if (I.isAtomic())
      setAtomicSyncScopeID(&I, Scope);
    if (isa<AtomicRMWInst>(I) && I.getType()->isFloatTy())
      I.setMetadata("atomic.ignore.denormal.mode",
                    MDNode::get(F.getContext(), {}));
  }
}

static void makeManaged(GlobalObject &Variable) {
  IRBuilder<> B(Variable.getContext());
  Variable.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(
          MDNode::get(B.getContext(), {ValueAsMetadata::get(&Variable),
                                       MDString::get(B.getContext(), "managed"),
                                       ValueAsMetadata::get(B.getInt32(1))}));
}

static void applyToKernel(Function &F, StringRef Keyword,
                          SmallVector<int64_t> Numbers, const Gpu &G) {
  auto Refuse = [&](const Twine &Why) {
    F.getContext().emitError("__" + Keyword + "__ of " +
                             displayName(F.getName()) + " " + Why);
  };
  if (!isKernel(F))
    return Refuse("is for kernels only");
  if (Numbers.size() > 3 || any_of(Numbers, [](int64_t N) { return N < 1; }))
    return Refuse("takes up to three positive integers");
  if (Keyword == "maxnreg")
    return F.addFnAttr("nvvm.maxnreg", itostr(Numbers.front()));
  if (!G.hasClusters())
    return Refuse("needs sm_90 or later, not " + G.Name);

  // To LLVM, zeros are a cluster whose size the launch gives.
  Numbers.resize(3, Numbers.empty() ? 0 : 1);
  std::string Shape = join(map_range(Numbers, itostr), ",");
  if (Keyword == "cluster_dims")
    return F.addFnAttr("nvvm.cluster_dim", Shape);
  F.addFnAttr("nvvm.reqntid", Shape);
  F.addFnAttr("nvvm.blocksareclusters");
  if (!F.hasFnAttribute("nvvm.cluster_dim"))
    F.addFnAttr("nvvm.cluster_dim", "1,1,1");
  requirePtx(F, {90});
}

/// 0 stands for what is no integer.
static SmallVector<int64_t> argumentsOf(const Constant &Annotation) {
  SmallVector<int64_t> Numbers;
  const auto *List = dyn_cast<GlobalVariable>(Annotation.getOperand(4));
  for (unsigned At = 0; List; ++At) {
    const Constant *Argument = List->getInitializer()->getAggregateElement(At);
    if (!Argument)
      break;
    const auto *Number = dyn_cast<ConstantInt>(Argument);
    Numbers.push_back(Number ? Number->getValue().trySExtValue().value_or(0)
                             : 0);
  }
  return Numbers;
}

void applyAnnotations(Module &M, const Gpu &G) {
  GlobalVariable *All = M.getNamedGlobal("llvm.global.annotations");
  if (!All)
    return;
  for (Value *Operand : All->getInitializer()->operand_values()) {
    auto &Annotation = *cast<Constant>(Operand);
    auto *Annotated =
        dyn_cast<GlobalObject>(Annotation.getOperand(0)->stripPointerCasts());
    StringRef Name;
    if (!Annotated || Annotated->isDeclaration() ||
        !getConstantStringInfo(Annotation.getOperand(1), Name) ||
        !Name.consume_front("ptxforge."))
      continue;
    auto *F = dyn_cast<Function>(Annotated);
    if (Name == "managed" && !F)
      makeManaged(*Annotated);
    else if (!F || Name == "managed")
      M.getContext().emitError("__" + Name + "__ does not apply to " +
                               displayName(Annotated->getName()));
    else if (Name.consume_front("scope."))
      narrowScope(*F, Name);
    else
      applyToKernel(*F, Name, argumentsOf(Annotation), G);
  }
  // It would keep every annotated function alive.
  All->eraseFromParent();
}

} // namespace ptxforge
