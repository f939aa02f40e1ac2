// A slice iterator finds its length as `end - start`. rustc passes a kernel its
// slices as integers, so the start is a number while the end is a pointer made
// from it, and LLVM does not see that the difference is the length. This puts
// the offsets of that pointer in its place.
//
// The iterator yields null at its end. That it yields none before can be seen
// only until InstCombine has added up its steps, so the test is made now. The
// best item of a search is never null either, and need not be kept to see that.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// The steps by which \p Pointer is made from the address \p Start, if it is.
static std::optional<SmallVector<GEPOperator *, 2>> stepsFrom(Value *Start,
                                                              Value *Pointer) {
  constexpr size_t MaxSteps = 4;
  SmallVector<GEPOperator *, 2> Steps;
  while (isa<GEPOperator>(Pointer) && Steps.size() < MaxSteps) {
    Steps.push_back(cast<GEPOperator>(Pointer));
    Pointer = Steps.back()->getPointerOperand();
  }
  if (!match(Pointer, m_IntToPtr(m_Specific(Start))))
    return std::nullopt;
  return Steps;
}

/// Whether all that \p Item takes, other than the constant, comes from what is
/// not null by steps within an array. What is undefined may as well.
static bool isNullOnlyAtEnd(Instruction &Item, const SimplifyQuery &Query) {
  constexpr size_t MaxChoices = 16;
  bool HasEnd = isa<PHINode>(Item) &&
                any_of(Item.operands(), IsaPred<ConstantPointerNull>);
  SmallSetVector<Instruction *, 8> Choices;
  Choices.insert(&Item);
  for (size_t Next = 0; Next < Choices.size(); ++Next) {
    for (Use &U : drop_begin(Choices[Next]->operands(),
                             isa<SelectInst>(Choices[Next]))) {
      if ((HasEnd && Next == 0 && isa<ConstantPointerNull>(U)) ||
          isa<UndefValue>(U))
        continue;
      Value *Source = U->stripInBoundsOffsets();
      if ((Source == &Item && HasEnd) || Source->getType() != Item.getType())
        return false;
      if (isa<PHINode, SelectInst>(Source))
        Choices.insert(cast<Instruction>(Source));
      else if (!isKnownNonZero(Source, Query.getWithInstruction(placeOf(U))))
        return false;
    }
    if (Choices.size() > MaxChoices)
      return false;
  }
  return true;
}

/// Turns a comparison of a phi with null into a phi of the answers, and one
/// of a select into the answer.
static bool foldEndTest(Instruction &I, FunctionAnalysisManager &FAM) {
  CmpPredicate Is;
  Value *Item = nullptr;
  if (!match(&I, m_ICmp(Is,
                        m_CombineOr(m_PtrToIntSameSize(I.getDataLayout(),
                                                       m_Value(Item)),
                                    m_Value(Item)),
                        m_Zero())) ||
      !ICmpInst::isEquality(Is))
    return false;
  if (!isa<PHINode, SelectInst>(Item) || !Item->getType()->isPointerTy())
    return false;
  SimplifyQuery Query(I.getDataLayout(),
                      &FAM.getResult<DominatorTreeAnalysis>(*I.getFunction()),
                      &FAM.getResult<AssumptionAnalysis>(*I.getFunction()));
  if (NullPointerIsDefined(I.getFunction(),
                           Item->getType()->getPointerAddressSpace()) ||
      !isNullOnlyAtEnd(*cast<Instruction>(Item), Query))
    return false;
  auto *Phi = dyn_cast<PHINode>(Item);
  if (!Phi) {
    replaceAndErase(I,
                    ConstantInt::getBool(I.getType(), Is == CmpInst::ICMP_NE));
    return true;
  }
  IRBuilder<> B(Phi);
  PHINode *Answer = B.CreatePHI(I.getType(), Phi->getNumIncomingValues());
  for (auto [V, From] : zip(Phi->incoming_values(), Phi->blocks()))
    Answer->addIncoming(
        B.getInt1(isa<ConstantPointerNull>(V) == (Is == CmpInst::ICMP_EQ)),
        From);
  replaceAndErase(I, Answer);
  return true;
}

bool foldSliceLengths(Function &F, FunctionAnalysisManager &FAM) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (foldEndTest(I, FAM)) {
      Changed = true;
      continue;
    }
    Value *End = nullptr, *Start = nullptr;
    if (!I.getType()->isIntegerTy(64) ||
        !match(&I, m_Sub(m_PtrToInt(m_Value(End)), m_Value(Start))))
      continue;
    auto Steps = stepsFrom(Start, End);
    if (!Steps)
      continue;
    IRBuilder<> B(&I);
    Value *Length = B.getInt64(0);
    for (GEPOperator *Step : *Steps)
      Length = B.CreateAdd(emitGEPOffset(&B, F.getDataLayout(), Step), Length);
    replaceAndErase(I, Length);
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge
