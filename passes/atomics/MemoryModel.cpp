// The backend may reorder blocks, so operations are counted, not paired: for
// each one in a function's IR, its PTX must have at least as many that are as
// strong as the IR has. A sequentially consistent access counts as a fence.sc
// and an access. The PTX is read by the ISA's rules, not by select-atomics'
// table, so that the two check each other.

#include "passes/atomics/MemoryModel.h"
#include "passes/utils/Intrinsics.h"
#include "passes/utils/Locator.h"
#include "support/Diagnostics.h"
#include "target/PtxText.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

using Operation = MemoryModel::Operation;
using Kind = Operation::Kind;

static void addOperations(Instruction &I, const PassOptions &Options,
                          std::vector<Operation> &List) {
  constexpr Scope BarrierScopes[] = {Scope::Thread, Scope::Block,
                                     Scope::Cluster};
  if (std::optional<Barrier> Found = asBarrier(I))
    List.push_back({Kind::Barrier, AtomicOrdering::Monotonic,
                    BarrierScopes[static_cast<size_t>(Found->Threads)]});
  if (!I.isAtomic())
    return;
  Atomic A(I);
  Scope S = A.scope(Options);
  if (S == Scope::Thread || A.isPrivate())
    return;
  Kind K = Kind::Update;
  if (isa<LoadInst, StoreInst>(I))
    K = isa<LoadInst>(I) ? Kind::Load : Kind::Store;
  AtomicOrdering Ordering = A.Ordering;
  if (!A.Pointer || Ordering == AtomicOrdering::SequentiallyConsistent) {
    List.push_back({Kind::Fence, Ordering, S});
    Ordering =
        K == Kind::Store ? AtomicOrdering::Monotonic : AtomicOrdering::Acquire;
  }
  if (A.Pointer)
    List.push_back({K, Ordering, S});
}

/// The blocks that the backend will not find to be dead.
static SetVector<BasicBlock *> liveBlocks(Function &F) {
  SetVector<BasicBlock *> Live;
  Live.insert(&F.front());
  for (size_t Next = 0; Next < Live.size(); ++Next) {
    auto *Branch = dyn_cast<BranchInst>(Live[Next]->getTerminator());
    auto *Known = Branch && Branch->isConditional()
                      ? dyn_cast<ConstantInt>(Branch->getCondition())
                      : nullptr;
    if (Known)
      Live.insert(Branch->getSuccessor(Known->isZero()));
    else
      Live.insert_range(successors(Live[Next]));
  }
  return Live;
}

MemoryModel::MemoryModel(Module &M, const PassOptions &Options) {
  Locator Where(M);
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    std::vector<Operation> Operations;
    for (BasicBlock *BB : liveBlocks(F))
      for (Instruction &I : *BB)
        addOperations(I, Options, Operations);
    if (!Operations.empty())
      Promises.push_back({F.getName().str(), Where.describe(F), Operations});
  }
}

static std::optional<Operation> readMnemonic(StringRef Mnemonic) {
  SmallVector<StringRef> Parts(split(Mnemonic, '.'));
  auto Has = [&](StringRef Part) { return is_contained(Parts, Part); };
  StringRef Name = Parts.front();
  if (Name == "bar" || Name == "barrier") {
    Scope S = Has("cluster") ? Scope::Cluster : Scope::Block;
    return Operation{Kind::Barrier, AtomicOrdering::Monotonic,
                     Has("warp") ? Scope::Thread : S};
  }

  // With no qualifiers, atom is relaxed at gpu scope.
  Operation Op{Kind::Update, AtomicOrdering::Monotonic, Scope::Device};
  if (Name == "ld" || Name == "st") {
    Op = {Name == "ld" ? Kind::Load : Kind::Store,
          Has("volatile") || Has("relaxed") ? AtomicOrdering::Monotonic
                                            : AtomicOrdering::NotAtomic,
          Scope::System};
  } else if (Name == "fence" && !Has("proxy")) {
    Op = {Kind::Fence, AtomicOrdering::AcquireRelease, Scope::Thread};
  } else if (Name != "atom" && Name != "red") {
    return std::nullopt;
  }
  if (Has("acquire"))
    Op.Ordering = AtomicOrdering::Acquire;
  if (Has("release"))
    Op.Ordering = AtomicOrdering::Release;
  if (Has("acq_rel"))
    Op.Ordering = AtomicOrdering::AcquireRelease;
  if (Has("sc"))
    Op.Ordering = AtomicOrdering::SequentiallyConsistent;
  for (Scope S : {Scope::Block, Scope::Cluster, Scope::Device, Scope::System})
    if (Has(ptxName(S)))
      Op.TheScope = S;
  return Op;
}

static size_t countAsStrong(ArrayRef<Operation> List, const Operation &Wanted) {
  return count_if(List, [&](const Operation &Op) {
    return Op.TheKind == Wanted.TheKind &&
           isAtLeastOrStrongerThan(Op.Ordering, Wanted.Ordering) &&
           (Op.TheKind == Kind::Barrier ? Op.TheScope == Wanted.TheScope
                                        : Op.TheScope >= Wanted.TheScope);
  });
}

static std::string describe(const Operation &Op) {
  constexpr StringLiteral Names[] = {"load", "store", "read-modify-write",
                                     "fence", "barrier"};
  StringRef Name = Names[static_cast<size_t>(Op.TheKind)];
  StringRef Where =
      Op.TheScope == Scope::Thread ? "warp" : ptxName(Op.TheScope);
  if (Op.TheKind == Kind::Barrier)
    return (Where + " " + Name).str();
  return (toIRString(Op.Ordering) + (" " + Name) + " at " + Where + " scope")
      .str();
}

void MemoryModel::verify(StringRef Ptx, Diagnostics &Diag) const {
  StringMap<PtxItem> Functions;
  for (const PtxItem &Item : splitPtx(Ptx))
    if (Item.TheKind == PtxItem::Kind::Function)
      Functions.try_emplace(Item.Name, Item);

  for (const Promise &P : Promises) {
    std::vector<Operation> Emitted;
    if (auto Found = Functions.find(P.Function); Found != Functions.end())
      for (StringRef Mnemonic : mnemonics(Found->second))
        if (std::optional<Operation> Op = readMnemonic(Mnemonic))
          Emitted.push_back(*Op);
    for (const Operation &Op : P.Operations) {
      size_t Wanted = countAsStrong(P.Operations, Op);
      size_t Got = countAsStrong(Emitted, Op);
      if (Got >= Wanted)
        continue;
      Diag.error("the PTX weakens the memory model: " + describe(Op) + P.Site +
                 note("the IR has " + Twine(Wanted) +
                      " at least that strong, the PTX " + Twine(Got)));
      break;
    }
  }
}

} // namespace ptxforge
