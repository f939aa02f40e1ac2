// Only the v0 scheme of symbols tells a trait's own method from one that
// overrides it, and names the closure.

#include "passes/loops/CoreReduce.h"
#include "support/Demangle.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Regex.h"

// libstdc++ asks for the loop of `any_of` to be unrolled, which Clang cannot do
// once the predicates here are inlined.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

using namespace llvm;

namespace ptxforge {

using Functions = SmallSetVector<Function *, 16>;

/// Whether \p F is a method that a trait provides, or stands in core. What core
/// calls of the first kind is its own.
static bool isCores(const Function &F) {
  static const Regex Path("^_R(I|N[a-zA-Z])*(Y|([XM](s[0-9a-zA-Z]*_)?)?"
                          "(N[a-z])*C(s[0-9a-zA-Z]*_)?4core)");
  return Path.match(F.getName());
}

/// The name of \p F as it is written among generic arguments.
static std::string asArgument(const Function &F) {
  std::string Name = displayName(F.getName());
  SmallVector<StringRef> Parts;
  StringRef(Name).split(Parts, "::<");
  return join(Parts, "<");
}

/// The calls that may return.
static auto callsIn(Function &F) {
  return map_range(
      make_filter_range(instructions(F),
                        [](Instruction &I) {
                          return isa<CallBase>(I) && !isa<IntrinsicInst>(I) &&
                                 !cast<CallBase>(I).doesNotReturn();
                        }),
      [](Instruction &I) { return cast<CallBase>(&I); });
}

/// \p Start, and what it calls by way of core. Nothing if a call is not direct,
/// or is of a user's method that may disagree with `next`.
static std::optional<Functions> calledByCore(Function &Start) {
  constexpr size_t MaxFunctions = 512;
  Functions Called;
  Called.insert(&Start);
  for (size_t Index = 0; Index < Called.size(); ++Index) {
    Function *F = Called[Index];
    // LLVM gives another convention to a function whose parameters it may
    // change.
    if (!F || F->getCallingConv() != CallingConv::C || Index == MaxFunctions)
      return std::nullopt;
    if (isCores(*F)) {
      for (CallBase *Call : callsIn(*F))
        Called.insert(Call->getCalledFunction());
      continue;
    }
    std::string Name = displayName(F->getName());
    if (F->getName().ltrim("_RINv").starts_with("X") &&
        StringRef(Name).contains(" as core::iter::traits::") &&
        !StringRef(Name).ends_with(">::next"))
      return std::nullopt;
  }
  return Called;
}

/// Whether \p F tells a `fold` that a source is used up, without the last call
/// of `next`, which may have effects. So do those of `zip` and `take`.
static bool hidesEffects(Function *F) {
  std::string Name = asArgument(*F);
  if (!StringRef(Name).ends_with(">::__iterator_get_unchecked"))
    return StringRef(Name).ends_with(">::size_hint");
  std::optional<Functions> Called = calledByCore(*F);
  return !Called || !all_of(make_pointee_range(*Called), isCores);
}

static bool hasOwnLoop(Function *F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  if (isCores(*F) && !F->isDeclaration())
    FindFunctionBackedges(*F, BackEdges);
  return !BackEdges.empty();
}

/// The one function among \p Called that the type \p Closure stands for.
static Function *findCode(StringRef Closure, const Functions &Called) {
  // A function, unlike a closure, is called through a shim.
  std::string Shim = ("<" + Closure + " as core::ops::function::FnMut<").str();
  auto IsCode = [&](Function *F, bool) {
    std::string Name = asArgument(*F);
    return StringRef(Name).starts_with(Shim) ||
                   (Name == Closure && Closure.ends_with("}"))
               ? F
               : nullptr;
  };
  return find_singleton<Function>(Called, IsCode);
}

/// Each `flat_map` has three.
static constexpr unsigned TooManySites = 100;

/// How many calls of `f` there would be in \p F, with all between inlined.
static unsigned countSites(Function &F, CoreReduce &R,
                           DenseMap<Function *, unsigned> &Counts) {
  if (&F == R.Combine || !isCores(F))
    return &F == R.Combine;
  // A function that calls itself finds too many.
  if (auto [Known, IsNew] = Counts.try_emplace(&F, TooManySites); !IsNew)
    return Known->second;
  unsigned Count = 0;
  for (CallBase *Call : callsIn(F))
    Count = std::min(Count + countSites(*Call->getCalledFunction(), R, Counts),
                     TooManySites);
  if (Count)
    R.Between.insert(&F);
  return Counts[&F] = Count;
}

std::optional<CoreReduce> findCoreReduce(Function &F) {
  if (!F.getName().starts_with("_RINvY") || !F.getName().contains("6reduce") ||
      F.getCallingConv() != CallingConv::C)
    return std::nullopt;
  std::string Name = asArgument(F);
  auto [Self, Closure] = StringRef(Name).split(
      " as core::iter::traits::iterator::Iterator>::reduce<");
  SmallVector<CallBase *> Calls, Drops;
  for (CallBase *Call : callsIn(F))
    (StringRef(displayName(Call->getCalledOperand()->getName()))
             .starts_with("core::ptr::drop_")
         ? Drops
         : Calls)
        .push_back(Call);
  if (!Closure.consume_back(">") || Calls.size() != 2 ||
      !all_of(Calls, [](CallBase *Call) {
        return isa<CallInst>(Call) && Call->getCalledFunction();
      }))
    return std::nullopt;
  Function &Next = *Calls[0]->getCalledFunction(),
           &Fold = *Calls[1]->getCalledFunction();
  std::optional<Functions> InNext = calledByCore(Next);
  if (!StringRef(asArgument(Next)).ends_with(">::next") || !InNext ||
      none_of(*InNext, hasOwnLoop))
    return std::nullopt;
  std::optional<Functions> InFold = calledByCore(Fold);
  if (!StringRef(asArgument(Fold)).contains(">::fold<") || !InFold ||
      any_of(*InFold, hidesEffects))
    return std::nullopt;

  // What `next` calls too may serve a `reduce` within each item.
  Function *Combine = findCode(Closure, *InFold);
  if (!Combine || InNext->contains(Combine))
    return std::nullopt;
  CoreReduce Found{
      cast<CallInst>(Calls[0]), cast<CallInst>(Calls[1]), Drops, Combine, {}};
  DenseMap<Function *, unsigned> Counts;
  unsigned Sites = countSites(Fold, Found, Counts);
  return Sites && Sites < TooManySites ? std::optional(Found) : std::nullopt;
}

} // namespace ptxforge
