#include "linker/parts/Partition.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

// Sizes are in instructions. A part costs about a millisecond to set up.
static constexpr size_t SmallestModule = 3000;
static constexpr size_t SmallestPart = 750;
static constexpr size_t MaxParts = 96;
/// The inliner would not take a larger function, or a larger cold one.
static constexpr size_t MaxBorrowed = 1000, MaxBorrowedCold = 25;

namespace {
/// Functions that stay together.
struct Group {
  std::vector<Function *> Members;
  size_t Size = 0;
};
} // namespace

static std::vector<Function *> definedFunctions(Module &M) {
  std::vector<Function *> Defined;
  for (Function &F : M)
    if (!F.isDeclaration())
      Defined.push_back(&F);
  return Defined;
}

static size_t partCount(Module &M) {
  size_t Size = M.getInstructionCount();
  if (Size < SmallestModule)
    return 1;
  // Every part reads the declarations of all globals.
  return std::min(
      {Size / SmallestPart, MaxParts, 2 * Size / (M.size() + M.global_size())});
}

static std::vector<Part> deal(ArrayRef<Group> Groups, size_t Count) {
  size_t Total = 0, Dealt = 0;
  for (const Group &G : Groups)
    Total += G.Size;
  std::vector<Part> Parts(Count);
  for (const Group &G : Groups) {
    append_range(Parts[(Dealt + G.Size / 2) * Count / Total].Owned, G.Members);
    Dealt += G.Size;
  }
  erase_if(Parts, [](const Part &P) { return P.Owned.empty(); });
  if (Parts.size() < 2)
    Parts.clear();
  return Parts;
}

std::vector<Part> partitionForBackend(Module &M) {
  size_t Count = partCount(M);
  if (Count < 2)
    return {};
  std::vector<Group> Groups;
  for (Function *F : definedFunctions(M))
    Groups.push_back({{F}, F->getInstructionCount()});
  return deal(Groups, Count);
}

/// Gives each function the head of its group: the head of all its users if they
/// have the same one, else itself. Functions in a cycle head their own groups.
static DenseMap<Function *, Function *>
findHeads(ArrayRef<Function *> Defined) {
  DenseMap<Function *, Function *> Heads;
  DenseMap<Function *, size_t> UsersLeft;
  DenseMap<Function *, SmallVector<Function *>> Callees;
  for (Function *F : Defined) {
    if (!F->hasLocalLinkage() || F->hasAddressTaken())
      Heads[F] = F;
    for (GlobalValue *GV : referencesOf(*F))
      if (auto *Callee = dyn_cast<Function>(GV); Callee && Callee != F) {
        Callees[F].push_back(Callee);
        ++UsersLeft[Callee];
      }
  }
  SmallVector<Function *> Ready;
  for (Function *F : Defined)
    if (!UsersLeft.lookup(F))
      Ready.push_back(F);
  while (!Ready.empty()) {
    Function *F = Ready.pop_back_val();
    Function *Head = Heads.try_emplace(F, F).first->second;
    for (Function *Callee : Callees.lookup(F)) {
      Function *&Known = Heads.try_emplace(Callee, Head).first->second;
      if (Known != Head)
        Known = Callee;
      if (--UsersLeft[Callee] == 0)
        Ready.push_back(Callee);
    }
  }
  for (Function *F : Defined)
    if (UsersLeft.lookup(F))
      Heads[F] = F;
  return Heads;
}

/// What is left of \p F once its variables are in registers, at the least.
/// Most of what rustc has not optimized is traffic to the stack.
static size_t sizeWithoutStack(const Function &F) {
  return count_if(instructions(F), [](const Instruction &I) {
    const Value *Pointer = getPointerOperand(&I);
    return !isa<AllocaInst>(I) && !I.isLifetimeStartOrEnd() &&
           !(Pointer &&
             isa<AllocaInst>(Pointer->stripInBoundsConstantOffsets()));
  });
}

static void borrow(Part &P, function_ref<bool(Function &)> MayInline) {
  SetVector<GlobalValue *> Seen(from_range, P.Owned);
  SmallVector<GlobalValue *> Pending(P.Owned.begin(), P.Owned.end());
  while (!Pending.empty()) {
    for (GlobalValue *GV : referencesOf(*Pending.pop_back_val())) {
      if (!Seen.insert(GV) || GV->isDeclaration())
        continue;
      auto *F = dyn_cast<Function>(GV);
      // A call through a constant table may become a direct one.
      if (F ? !MayInline(*F) : !cast<GlobalVariable>(GV)->isConstant())
        continue;
      Pending.push_back(GV);
      if (F)
        P.Borrowed.push_back(F);
    }
  }
}

std::vector<Part> partitionForOptimizer(Module &M) {
  size_t Count = partCount(M);
  if (Count < 2)
    return {};
  std::vector<Function *> Defined = definedFunctions(M);
  DenseMap<Function *, Function *> Heads = findHeads(Defined);
  MapVector<Function *, Group> Groups;
  for (Function *F : Defined) {
    Group &G = Groups[Heads.lookup(F)];
    G.Members.push_back(F);
    G.Size += F->getInstructionCount();
  }

  std::vector<Part> Parts = deal(to_vector(make_second_range(Groups)), Count);
  for (Part &P : Parts)
    borrow(P, [&](Function &F) {
      return F.hasFnAttribute(Attribute::AlwaysInline) ||
             (!F.hasFnAttribute(Attribute::NoInline) && !F.isInterposable() &&
              sizeWithoutStack(F) <=
                  (F.hasMinSize() ? MaxBorrowedCold : MaxBorrowed));
    });
  return Parts;
}

} // namespace ptxforge
