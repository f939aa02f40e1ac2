// Reports a kernel whose stack is larger than a thread's local memory can be.
// ptxas accepts it, and each launch fails with an "invalid value".
//
// The driver gives a kernel the stack that ptxas says it needs. Of one that may
// recurse, ptxas cannot say, and it gets the context's limit. So there is a
// warning if the default is too little even for each function to run once.
//
// ptxas also gives up on a kernel that takes a function's address, if any
// function whose address is taken recurses. It then counts only the callees
// that no call through a pointer could reach.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "passes/utils/Stack.h"
#include "passes/utils/StdNames.h"
#include "support/Demangle.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include <deque>

using namespace llvm;

namespace ptxforge {
namespace {
/// A function; or with none, the calls through pointers of one type, or the
/// root.
struct Caller {
  Function *F = nullptr;
  SmallVector<Caller *> Callees = {};
  /// The bytes of its deepest chain of calls, in which each function is once.
  uint64_t Depth = 0;
  /// One that it reaches, and that may call itself.
  const Function *Recursive = nullptr;
};
} // namespace
} // namespace ptxforge

template <> struct llvm::GraphTraits<ptxforge::Caller *> {
  using NodeRef = ptxforge::Caller *;
  using ChildIteratorType = NodeRef *;
  static NodeRef getEntryNode(NodeRef Root) { return Root; }
  // NOLINTBEGIN(readability-identifier-naming): LLVM asks for these names.
  static NodeRef *child_begin(NodeRef Node) { return Node->Callees.begin(); }
  static NodeRef *child_end(NodeRef Node) { return Node->Callees.end(); }
  // NOLINTEND(readability-identifier-naming)
};

namespace ptxforge {

static constexpr uint64_t MaxStackKiB = 512, DefaultStackBytes = 1024;

/// The root comes first, and calls each function, in their order.
static std::deque<Caller> findCallers(Module &M, bool ThroughPointers) {
  std::deque<Caller> All(1);
  DenseMap<const Function *, Caller *> ByFunction;
  DenseMap<FunctionType *, Caller *> ByType;
  auto Pointers = [&](FunctionType *Type) {
    Caller *&Node = ByType[Type];
    return Node ? Node : Node = &All.emplace_back();
  };
  for (Function &F : M) {
    Caller *Node = ByFunction[&F] = &All.emplace_back(Caller{&F});
    All.front().Callees.push_back(Node);
    if (ThroughPointers && isPointedTo(F))
      Pointers(F.getFunctionType())->Callees.push_back(Node);
  }
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && !Call->isInlineAsm())
        ByFunction[&F]->Callees.push_back(
            Call->getCalledFunction() ? ByFunction[Call->getCalledFunction()]
                                      : Pointers(Call->getFunctionType()));

  // Callees come first.
  for (auto Cycle = scc_begin(&All.front()); !Cycle.isAtEnd(); ++Cycle) {
    uint64_t Own = 0, Deepest = 0;
    const Function *Recursive = nullptr;
    for (const Caller *Node : *Cycle) {
      Own += Node->F ? frameSize(*Node->F) : 0;
      for (const Caller *Callee : Node->Callees) {
        Deepest = std::max(Deepest, Callee->Depth);
        Recursive = Recursive ? Recursive : Callee->Recursive;
      }
      if (Node->F && Cycle.hasCycle())
        Recursive = Node->F;
    }
    for (Caller *Node : *Cycle) {
      Node->Depth = Own + Deepest;
      Node->Recursive = Recursive;
    }
  }
  return All;
}

static void refuseTooLarge(Module &M, Diagnostics &Diag) {
  for (const Caller &Node : findCallers(M, /*ThroughPointers=*/false))
    if (Node.F && isKernel(*Node.F) && Node.Depth > MaxStackKiB << 10)
      Diag.error(nameAndFile(*Node.F) + " needs " + Twine(Node.Depth) +
                 " bytes of stack; the limit is " + Twine(MaxStackKiB << 10) +
                 " (" + Twine(MaxStackKiB) + " KiB)" +
                 help("keep large arrays in memory that the host allocates"));
}

/// The functions that take the address of one, or call through a pointer, and
/// all that leads to those.
static GlobalSet findUsersOfPointers(Module &M) {
  SmallVector<GlobalValue *> Users;
  for (Function &F : make_filter_range(M, isPointedTo))
    for (const Value *User : usersOf(F)) {
      const auto *Call = dyn_cast<CallBase>(User);
      const auto *I = dyn_cast<Instruction>(User);
      if (!Call || Call->getCalledOperand() != &F || Call->hasArgument(&F))
        Users.push_back(const_cast<GlobalValue *>(I ? I->getFunction()
                                                    : cast<GlobalValue>(User)));
    }
  for (Instruction *I : findInstructions(M, [](Instruction &I) {
         return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall();
       }))
    Users.push_back(I->getFunction());
  return reaching(Users);
}

static void warnOfUnbounded(Module &M, Diagnostics &Diag) {
  // The host library raises the limit.
  GlobalSet Hosted;
  if (GlobalVariable *Host = M.getNamedGlobal(std_name::Host))
    Hosted = reaching({Host});
  std::deque<Caller> All = findCallers(M, /*ThroughPointers=*/true);
  df_iterator_default_set<Caller *> Pointed;
  const Function *PointedRecursive = nullptr;
  for (Caller &Node : All)
    if (Node.F && isPointedTo(*Node.F))
      for (Caller *Reached : depth_first_ext(&Node, Pointed))
        PointedRecursive =
            PointedRecursive ? PointedRecursive : Reached->Recursive;
  GlobalSet Pointing = PointedRecursive ? findUsersOfPointers(M) : GlobalSet();

  for (Caller &Node : All) {
    if (!Node.F || !isKernel(*Node.F) || Node.Depth <= DefaultStackBytes ||
        Hosted.contains(Node.F))
      continue;
    std::string Cause;
    if (Node.Recursive)
      Cause = displayName(Node.Recursive->getName()) + " may call itself";
    else if (Pointing.contains(Node.F) &&
             any_of(depth_first(&Node),
                    [&](Caller *Callee) { return Pointed.contains(Callee); }))
      Cause = "it uses a function pointer, and one in this module leads to " +
              displayName(PointedRecursive->getName()) +
              ", which may call itself";
    else
      continue;
    Diag.warn(nameAndFile(*Node.F) + " may need " + Twine(Node.Depth) +
              " bytes of stack or more, and the default limit is " +
              Twine(DefaultStackBytes) + " [-Wstack-size]" +
              note(Cause + ", so the driver cannot tell how much") +
              help("raise the limit before the launch, with "
                   "cuCtxSetLimit(CU_LIMIT_STACK_SIZE, ...)"));
  }
}

void diagnoseStack(Module &M, PassContext &Ctx) {
  uint64_t Bound = 0;
  for (const Function &F : M)
    Bound = SaturatingAdd(Bound, sizeOfSlots(F));
  if (Bound > MaxStackKiB << 10)
    refuseTooLarge(M, Ctx.Diag);
  if (Bound > DefaultStackBytes && Ctx.Options.WarnStackSize && Ctx.Diag.ok())
    warnOfUnbounded(M, Ctx.Diag);
}

} // namespace ptxforge
