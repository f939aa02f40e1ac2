// If parts were cut at running sizes, an edit would move every cut after it. So
// a hash of its name says whether a part ends after a group of functions, with
// a chance that is in proportion to the group's size. An edit then changes its
// own part, and at times joins it with the next one or cuts it in two.

#include "linker/parts/Partition.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Outlines.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ptxforge {

// Sizes are in instructions. A part costs about two milliseconds to set up.
static constexpr size_t SmallestModule = 3000;
static constexpr size_t TypicalPart = 750, LargestPart = 2 * TypicalPart;
static constexpr size_t SmallestHalf = 250;
/// Parts join if they borrow more than this in all, down to about so many.
static constexpr size_t LeastWaste = 1'000'000, FewestParts = 32;
/// The backend takes as long for an instruction as for this much data.
static constexpr size_t BytesPerInstruction = 128;
/// The inliner would not take a larger function, or a larger cold one.
static constexpr size_t MaxBorrowed = 1000, MaxBorrowedCold = 25;
/// Nothing is gained by inlining a larger cold function into its only user.
static constexpr size_t LargestColdMember = 200;
/// Without these, each part would read a large table, or a long list, again.
static constexpr size_t MaxBorrowedBytes = 64 << 10, MaxConstantDepth = 16;

/// Function::getInstructionCount takes ten times as long.
static size_t countInstructions(const Function &F) {
  size_t Count = 0;
  for (const BasicBlock &BB : F)
    Count += BB.size();
  return Count;
}

namespace {
/// Definitions that stay together; the first is the head.
struct Group {
  std::vector<GlobalObject *> Members;
  size_t Size = 0;
};

/// What each definition names, and its size, worked out once and together.
class References {
public:
  ArrayRef<GlobalValue *> of(const GlobalValue &GV) { return find(GV).Named; }
  /// 0 for a variable.
  size_t sizeOf(const GlobalValue &GV) { return find(GV).Size; }

private:
  struct Facts {
    std::vector<GlobalValue *> Named;
    size_t Size = 0;
  };
  const Facts &find(const GlobalValue &GV) {
    auto [Entry, IsNew] = Known.try_emplace(&GV);
    if (IsNew) {
      append_range(Entry->second.Named, referencesOf(GV));
      if (const auto *F = dyn_cast<Function>(&GV))
        Entry->second.Size = countInstructions(*F);
    }
    return Entry->second;
  }

  DenseMap<const GlobalValue *, Facts> Known;
};
} // namespace

bool hasManyVariables(const Module &M) {
  return M.global_size() >= SmallestModule;
}

bool isWorthSplitting(const Module &M) {
  size_t Size = 0;
  return any_of(M, [&](const Function &F) {
    Size += countInstructions(F);
    return Size >= SmallestModule;
  });
}

static void deal(ArrayRef<Group> Groups, std::vector<Part> &Parts) {
  size_t Size = 0;
  for (const Group &G : Groups) {
    // A large group would be done again for each edit of its neighbour.
    if (!Size || G.Size >= LargestPart) {
      Parts.emplace_back();
      Size = 0;
    }
    append_range(Parts.back().Owned, G.Members);
    Size += G.Size;
    Parts.back().Weight = Size / LargestPart;
    if (Size >= LargestPart ||
        xxh3_64bits(G.Members.front()->getName()) % TypicalPart < G.Size)
      Size = 0;
  }
}

/// Kernels are edited more often than what they share, and go apart from it.
static std::vector<Part> dealFunctions(std::vector<Group> Groups) {
  std::vector<Group> Kernels, Others;
  for (Group &G : Groups)
    (isKernel(*G.Members.front()) ? Kernels : Others).push_back(std::move(G));
  std::vector<Part> Parts;
  deal(Kernels, Parts);
  deal(Others, Parts);
  return Parts;
}

/// Gives each group, from the largest down, to the part that has less so far.
/// Returns one part if the lesser would be too small.
static std::vector<Part> halve(ArrayRef<Group> Groups) {
  SmallVector<const Group *> Queue(make_pointer_range(Groups));
  sort(Queue, [](const Group *A, const Group *B) {
    return std::pair(B->Size, A) < std::pair(A->Size, B);
  });
  size_t Sizes[2] = {};
  SmallPtrSet<const Group *, 16> Second;
  for (const Group *G : Queue) {
    if (Sizes[1] < Sizes[0])
      Second.insert(G);
    Sizes[Second.contains(G)] += G->Size;
  }
  if (std::min(Sizes[0], Sizes[1]) < SmallestHalf)
    Second.clear();
  // The backend declares only what comes later in its part, so the order stays.
  std::vector<Part> Parts(2);
  for (const Group &G : Groups)
    append_range(Parts[Second.contains(&G)].Owned, G.Members);
  erase_if(Parts, [](const Part &P) { return P.Owned.empty(); });
  return Parts;
}

static uint64_t initializedBytes(const GlobalVariable &GV) {
  return isa<ConstantAggregateZero, UndefValue>(GV.getInitializer())
             ? 0
             : GV.getDataLayout().getTypeAllocSize(GV.getValueType());
}

std::vector<Part> partitionForBackend(Module &M, bool Halves) {
  std::vector<Group> Functions, Variables;
  for (Function &F : M)
    if (!F.isDeclaration() && !isFinished(F))
      Functions.push_back({{&F}, countInstructions(F)});
  for (GlobalVariable &GV : M.globals())
    if (!GV.isDeclaration() && !isLLVMList(GV))
      Variables.push_back(
          {{&GV}, 1 + (initializedBytes(GV) / BytesPerInstruction)});
  std::vector<Part> Parts;
  deal(Variables, Parts);
  append_range(Parts,
               Halves ? halve(Functions) : dealFunctions(std::move(Functions)));
  return Parts;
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

/// Gives each function the head of its group: the head of all its users if they
/// have the same one, else itself. Functions in a cycle head their own groups.
static DenseMap<Function *, Function *> findHeads(ArrayRef<Function *> Defined,
                                                  References &Named) {
  DenseMap<Function *, Function *> Heads;
  DenseMap<Function *, size_t> UsersLeft;
  DenseMap<Function *, SmallVector<Function *>> Callees;
  for (Function *F : Defined) {
    if (!F->hasLocalLinkage() || F->hasAddressTaken() ||
        (F->hasMinSize() && sizeWithoutStack(*F) > LargestColdMember))
      Heads[F] = F;
    for (GlobalValue *GV : Named.of(*F))
      if (auto *Callee = dyn_cast<Function>(GV);
          Callee && Callee != F && !Callee->isDeclaration()) {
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

/// The members come in the order in which \p Head reaches them, which no edit
/// elsewhere can change. They are taken out of \p Heads.
static Group gather(Function &Head, DenseMap<Function *, Function *> &Heads,
                    References &Named) {
  Group G{{&Head}};
  Heads.erase(&Head);
  for (size_t Next = 0; Next < G.Members.size(); ++Next) {
    G.Size += Named.sizeOf(*G.Members[Next]);
    for (GlobalValue *GV : Named.of(*G.Members[Next]))
      if (auto *F = dyn_cast<Function>(GV);
          F && Heads.lookup(F) == &Head && Heads.erase(F))
        G.Members.push_back(F);
  }
  return G;
}

static bool mayBorrow(const GlobalValue &GV) {
  if (const auto *Table = dyn_cast<GlobalVariable>(&GV))
    return Table->isConstant() && Table->hasDefinitiveInitializer() &&
           initializedBytes(*Table) <= MaxBorrowedBytes;
  const auto &F = cast<Function>(GV);
  return !F.isDeclaration() &&
         (F.hasFnAttribute(Attribute::AlwaysInline) ||
          (!F.hasFnAttribute(Attribute::NoInline) && !F.isInterposable() &&
           sizeWithoutStack(F) <=
               (F.hasMinSize() ? MaxBorrowedCold : MaxBorrowed)));
}

/// A call through a constant table may become a direct one, so functions are
/// borrowed by way of constants too.
static void borrow(Part &P, References &Named,
                   DenseMap<const GlobalValue *, bool> &Verdicts) {
  DenseSet<GlobalValue *> Seen(from_range, P.Owned);
  // With each, the number of constants that lie between it and code.
  SmallVector<std::pair<GlobalValue *, size_t>> Queue;
  for (GlobalObject *GO : P.Owned)
    Queue.emplace_back(GO, 0);
  for (size_t Next = 0; Next < Queue.size(); ++Next) {
    auto [User, Depth] = Queue[Next];
    for (GlobalValue *GV : Named.of(*User)) {
      if ((Depth == MaxConstantDepth && !isa<Function>(GV)) ||
          !Seen.insert(GV).second)
        continue;
      auto [Verdict, IsNew] = Verdicts.try_emplace(GV);
      if (IsNew)
        Verdict->second = mayBorrow(*GV);
      if (!Verdict->second)
        continue;
      P.Borrowed.push_back(cast<GlobalObject>(GV));
      Queue.emplace_back(GV, isa<Function>(GV) ? 0 : Depth + 1);
    }
  }
}

std::vector<Part> halveForOptimizer(Module &M) {
  std::vector<Group> Groups;
  DenseMap<const GlobalValue *, bool> Verdicts;
  for (Function &F : M) {
    Verdicts[&F] = false; // Only constants are still of use to other parts.
    if (!F.isDeclaration())
      Groups.push_back({{&F}, countInstructions(F)});
  }
  std::vector<Part> Parts = halve(Groups);
  if (Parts.size() < 2)
    return {};
  References Named;
  for (Part &P : Parts)
    borrow(P, Named, Verdicts);
  return Parts;
}

/// Each part optimizes all that it borrows. Where many small functions use much
/// of the same code, as tests do, that is most of the work. Then neighbours
/// join, until a part owns a fair share of what it holds.
static void joinHeavyBorrowers(std::vector<Part> &Parts, References &Named) {
  auto SizeOf = [&](ArrayRef<GlobalObject *> List) {
    size_t Sum = 0;
    for (GlobalObject *GO : List)
      Sum += Named.sizeOf(*GO);
    return Sum;
  };
  size_t Owned = 0, Borrowed = 0;
  for (const Part &P : Parts) {
    Owned += SizeOf(P.Owned);
    Borrowed += SizeOf(P.Borrowed);
  }
  if (Borrowed < std::max(LeastWaste, 2 * Owned))
    return;

  std::vector<Part> Joined;
  for (size_t Next = 0; Next < Parts.size();) {
    Part &Sum = Joined.emplace_back();
    SetVector<GlobalObject *> Needed;
    size_t Has = 0, Needs = 0;
    do {
      const Part &P = Parts[Next++];
      append_range(Sum.Owned, P.Owned);
      Has += SizeOf(P.Owned);
      for (GlobalObject *GO : P.Borrowed)
        Needs += Needed.insert(GO) ? SizeOf(GO) : 0;
    } while (Next < Parts.size() && Has < Needs && Has < Owned / FewestParts);
    DenseSet<GlobalObject *> Own(from_range, Sum.Owned);
    copy_if(Needed, std::back_inserter(Sum.Borrowed),
            [&](GlobalObject *GO) { return !Own.contains(GO); });
  }
  Parts = std::move(Joined);
}

void keepHeaviest(std::vector<Part> &Parts) {
  auto Heaviest = std::ranges::max_element(Parts, {}, [](const Part &P) {
    size_t Size = 0;
    for (GlobalObject *GO : P.Owned)
      if (auto *F = dyn_cast<Function>(GO))
        Size += countInstructions(*F);
    return Size;
  });
  Parts.erase(Heaviest);
}

std::vector<Part> partitionForOptimizer(Module &M) {
  std::vector<Function *> Defined;
  for (Function &F : M)
    if (!F.isDeclaration())
      Defined.push_back(&F);
  References Named;
  DenseMap<Function *, Function *> Heads = findHeads(Defined, Named);
  std::vector<Group> Groups;
  for (Function *F : Defined)
    if (Heads.lookup(F) == F)
      Groups.push_back(gather(*F, Heads, Named));
  assert(Heads.empty() && "a head reaches all its members");

  std::vector<Part> Parts = dealFunctions(std::move(Groups));
  if (Parts.size() < 2)
    return {};
  DenseMap<const GlobalValue *, bool> Verdicts;
  for (Part &P : Parts)
    borrow(P, Named, Verdicts);
  joinHeavyBorrowers(Parts, Named);
  return Parts;
}

} // namespace ptxforge
