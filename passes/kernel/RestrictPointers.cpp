// --restrict promises that what a kernel writes through one of its pointers it
// reaches through no other. Each pointer gets an alias scope of its own, and
// loads through one that is never written through become invariant, which the
// backend lowers to ld.global.nc. Barriers and calls stay opaque.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/ParamOrigin.h"
#include "passes/utils/PointerUses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace ptxforge {

/// Whether \p I turns a pointer into a number only to measure a distance.
static bool onlyMeasures(Value &I) {
  return isa<PtrToIntInst>(I) && all_of(I.users(), [](User *U) {
           auto &Use = *cast<Instruction>(U);
           return isa<ICmpInst>(Use) ||
                  (Use.getOpcode() == Instruction::Sub &&
                   all_of(Use.operands(), IsaPred<PtrToIntInst>));
         });
}

/// The parameter bytes that the code uses other than by unpacking them, which
/// may be how a pointer among them gets written through.
static SmallVector<std::pair<ParamOrigin, uint64_t>> leakedBytes(Function &F) {
  SmallVector<std::pair<ParamOrigin, uint64_t>> Leaked;
  const DataLayout &DL = F.getDataLayout();
  auto Consider = [&](Value &V) {
    if (V.getType()->isPointerTy() || !V.getType()->isSized() ||
        DL.getTypeStoreSize(V.getType()) < 8)
      return;
    std::optional<ParamOrigin> Origin = findParamOrigin(V);
    if (Origin && !all_of(V.users(), [](User *U) {
          return isa<ICmpInst>(U) || findParamOrigin(*U);
        }))
      Leaked.emplace_back(*Origin, DL.getTypeStoreSize(V.getType()));
  };
  for (Argument &Arg : F.args())
    Consider(Arg);
  for (Instruction &I : instructions(F))
    Consider(I);
  return Leaked;
}

/// Whether a `byval` parameter is also read in ways that cannot be followed.
static bool isReadBlindly(Argument &Arg) {
  return Arg.hasByValAttr() &&
         any_of(finalUses(Arg, Through::Offsets), [](const Use *U) {
           auto *Load = dyn_cast<LoadInst>(U->getUser());
           return !Load || (!findParamOrigin(*Load) &&
                            Load->getDataLayout().getTypeStoreSize(
                                Load->getType()) >= 8);
         });
}

bool restrictPointers(Function &F, AnalysisManager<Function> &) {
  if (!isKernel(F))
    return false;
  LLVMContext &Context = F.getContext();
  MDBuilder Builder(Context);
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain();
  auto Leaked = leakedBytes(F);
  SmallVector<Metadata *> Scopes;
  DenseMap<const Value *, Metadata *> ScopeOf;
  SmallPtrSet<Metadata *, 8> ReadOnly;
  for (auto &[Origin, Copies] : findHostPointers(F)) {
    Scopes.push_back(Builder.createAnonymousAliasScope(Domain));
    for (Value *Pointer : Copies)
      ScopeOf[Pointer] = Scopes.back();
    auto Covers = [Own = Origin](const auto &Range) {
      return Range.first.first == Own.first &&
             Own.second - Range.first.second < Range.second;
    };
    if (none_of(Leaked, Covers) && !isReadBlindly(*Origin.first) &&
        all_of(Copies, [](Value *V) { return isOnlyLoaded(*V, onlyMeasures); }))
      ReadOnly.insert(Scopes.back());
  }

  for (Instruction &I : instructions(F)) {
    Value *Pointer = getLoadStorePointerOperand(&I);
    if (!Pointer || I.isAtomic() || I.isVolatile())
      continue;
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
    SmallSetVector<Metadata *, 2> Own;
    for (const Value *Object : Objects)
      Own.insert(ScopeOf.lookup(Object));
    if (Own.empty() || Own.contains(nullptr))
      continue;
    SmallVector<Metadata *> Others(Scopes);
    erase_if(Others, [&](Metadata *Scope) { return Own.contains(Scope); });
    appendMetadata(I, LLVMContext::MD_alias_scope,
                   MDNode::get(Context, Own.getArrayRef()));
    appendMetadata(I, LLVMContext::MD_noalias, MDNode::get(Context, Others));
    if (all_of(Own, [&](Metadata *Scope) { return ReadOnly.contains(Scope); }))
      I.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Context, {}));
  }
  return !Scopes.empty();
}

} // namespace ptxforge
