// A bf16 is the upper half of an f32, so software converts it in a few lines,
// which rustc inlines before replace-software-math could see a call. They are
// found here by what they do: round the bits to the nearest even, and set the
// quiet bit of a NaN. The first becomes the GPU's conversion. The second goes
// where no program could tell.
//
// Rounding asks three things of a float. So the code is run on all answers,
// whatever branches and selects it is made of.

#include "passes/Passes.h"
#include "passes/legalize/NanPayloads.h"
#include "passes/utils/Comparisons.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CmpInstAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

static constexpr uint64_t QuietBit = 0x40, Halfway = 0x8000,
                          OddOrBeyond = 0x17fff;
static constexpr unsigned MaxDepth = 6;

/// Whether \p Test has the value \p Holds just if \p Number, an f32 or the bits
/// of a bf16, is a NaN.
static bool testsForNan(Value *Test, bool Holds, Value *Number) {
  if (match(Test, m_SpecificFCmp(Holds ? CmpInst::FCMP_UNO : CmpInst::FCMP_ORD,
                                 m_Specific(Number), m_AnyZeroFP())))
    return true;
  unsigned Bits = Number->getType()->getScalarSizeInBits();
  APInt Infinity = APInt(Bits, 0x7f80) << (Bits - 16);
  std::optional<Comparison> Form = asLess(Test, Holds);
  return Form && ICmpInst::isUnsigned(Form->Predicate) &&
         match(Form->Left, m_SpecificInt(Infinity + (Form->Predicate ==
                                                     CmpInst::ICMP_ULE))) &&
         match(Form->Right,
               m_CombineOr(m_BitCast(m_FAbs(m_Specific(Number))),
                           m_And(m_CombineOr(m_Specific(Number),
                                             m_BitCast(m_Specific(Number))),
                                 m_MaxSignedValue())));
}

namespace {

/// What is made of the upper half of a float.
enum class Half : uint8_t { Unknown, Same, OneMore, Quieted };

/// Runs code on a number of which only these answers are known.
struct Case {
  const DominatorTree &DT;
  Value *Number;
  bool IsNan, IsHalfway = false, IsOddOrBeyond = false;

  std::optional<bool> holds(Value *Test, unsigned Depth = MaxDepth) const;
  Value *chosenBy(Instruction &Choice) const;
  Half resultOf(Value *V, unsigned Depth = MaxDepth) const;
};

} // namespace

std::optional<bool> Case::holds(Value *Test, unsigned Depth) const {
  Value *First = nullptr, *Second = nullptr;
  if (bool Both = match(Test, m_LogicalAnd(m_Value(First), m_Value(Second)));
      Depth &&
      (Both || match(Test, m_LogicalOr(m_Value(First), m_Value(Second))))) {
    std::optional<bool> Left = holds(First, Depth - 1);
    return Left == Both ? holds(Second, Depth - 1) : Left;
  }
  for (bool OnNan : {true, false})
    if (testsForNan(Test, OnNan, Number))
      return IsNan == OnNan;
  std::optional<DecomposedBitTest> Bits =
      decomposeBitTest(Test, /*LookThroughTrunc=*/true,
                       /*AllowNonZeroC=*/false, /*DecomposeAnd=*/true);
  if (!Bits || !match(Bits->X, m_BitCast(m_Specific(Number))) ||
      !Number->getType()->isFloatTy() ||
      (Bits->Mask != Halfway && Bits->Mask != OddOrBeyond))
    return std::nullopt;
  return (Bits->Mask == Halfway ? IsHalfway : IsOddOrBeyond) ==
         (Bits->Pred == CmpInst::ICMP_NE);
}

/// The value that a select or a phi takes, or null.
Value *Case::chosenBy(Instruction &Choice) const {
  if (isa<SelectInst>(Choice)) {
    std::optional<bool> Way = holds(Choice.getOperand(0));
    return Way ? Choice.getOperand(*Way ? 1 : 2) : nullptr;
  }
  BasicBlock *At = DT[Choice.getParent()]->getIDom()->getBlock();
  // The phi of a loop may also come from what follows it.
  if (any_of(predecessors(Choice.getParent()), [&](BasicBlock *From) {
        return DT.dominates(Choice.getParent(), From);
      }))
    return nullptr;
  for (unsigned Steps = 0; Steps < MaxDepth; ++Steps) {
    auto *Branch = dyn_cast<BranchInst>(At->getTerminator());
    std::optional<bool> Way = !Branch ? std::nullopt
                              : Branch->isConditional()
                                  ? holds(Branch->getCondition())
                                  : true;
    if (!Way)
      break;
    if (Branch->getSuccessor(!*Way) == Choice.getParent())
      return cast<PHINode>(Choice).getIncomingValueForBlock(At);
    At = Branch->getSuccessor(!*Way);
  }
  return nullptr;
}

Half Case::resultOf(Value *V, unsigned Depth) const {
  if (match(V, m_LShr(m_BitCast(m_Specific(Number)), m_SpecificInt(16))))
    return V->getType()->isIntegerTy(32) ? Half::Same : Half::Unknown;
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !Depth || I->getType()->getScalarSizeInBits() < 16)
    return Half::Unknown;
  if (isa<TruncInst, ZExtInst>(I) ||
      match(I, m_And(m_Value(), m_SpecificInt(UINT16_MAX))))
    return resultOf(I->getOperand(0), Depth - 1);
  if (isa<PHINode, SelectInst>(I)) {
    Value *Chosen = chosenBy(*I);
    return Chosen ? resultOf(Chosen, Depth - 1) : Half::Unknown;
  }
  Value *Before = nullptr, *Test = nullptr;
  Half Made = Half::Unknown;
  if (match(I, m_Or(m_Value(Before), m_SpecificInt(QuietBit))))
    Made = Half::Quieted;
  else if (match(I, m_Add(m_Value(Before), m_One())))
    Made = Half::OneMore;
  else if (!match(I, m_c_Add(m_Value(Before), m_ZExt(m_Value(Test)))) ||
           !Test->getType()->isIntegerTy(1))
    return Half::Unknown;
  else if (std::optional<bool> Up = holds(Test))
    Made = *Up ? Half::OneMore : Half::Same;
  return resultOf(Before, Depth - 1) == Half::Same ? Made : Half::Unknown;
}

/// The float or the bits that \p Test might be a test for a NaN of.
static Value *testedBy(Value *Test) {
  Value *Number = nullptr, *Magnitude = nullptr;
  if (match(Test, m_FCmp(m_Value(Number), m_AnyZeroFP())))
    return Number;
  if (!match(Test, m_ICmp(m_Value(Magnitude), m_ConstantInt())) ||
      !match(Magnitude,
             m_CombineOr(m_BitCast(m_FAbs(m_Value(Number))),
                         m_And(m_Value(Number), m_MaxSignedValue()))))
    return nullptr;
  return isa<BitCastInst>(Number) && Number->getType()->isIntegerTy(32)
             ? cast<User>(Number)->getOperand(0)
             : Number;
}

static Value *replaceRounding(Instruction &I, Value *Float,
                              const DominatorTree &DT) {
  for (unsigned Answers : seq(8U)) {
    Case C{DT, Float, bool(Answers & 4), bool(Answers & 2), bool(Answers & 1)};
    Half Rounded = C.IsHalfway && C.IsOddOrBeyond ? Half::OneMore : Half::Same;
    if (C.resultOf(&I) != (C.IsNan ? Half::Quieted : Rounded))
      return nullptr;
  }
  IRBuilder<> B(&**I.getInsertionPointAfterDef());
  B.SetCurrentDebugLocation(I.getDebugLoc());
  Value *Bits =
      B.CreateBitCast(B.CreateFPTrunc(Float, B.getBFloatTy()), B.getInt16Ty());
  if (!mayBeAnyNan(*Float)) {
    Value *Upper =
        B.CreateTrunc(B.CreateLShr(B.CreateBitCast(Float, B.getInt32Ty()), 16),
                      B.getInt16Ty());
    Value *Quieted = B.CreateOr(Upper, QuietBit);
    Bits = B.CreateSelect(B.CreateFCmpUNO(Float, Float), Quieted, Bits);
  }
  return B.CreateZExt(Bits, I.getType());
}

/// Adds the floats that \p Bits become, where it does not matter which NaN.
/// Returns whether that is all they are used for.
static bool findWidened(Instruction &Bits, SmallVectorImpl<User *> &Floats) {
  auto AllUsers = [](User *Of, auto Are) { return all_of(Of->users(), Are); };
  return AllUsers(&Bits, [&](User *Wide) {
    return isa<ZExtInst>(Wide) && AllUsers(Wide, [&](User *Shifted) {
             return match(Shifted, m_Shl(m_Value(), m_SpecificInt(16))) &&
                    AllUsers(Shifted, [&](User *Float) {
                      Floats.push_back(Float);
                      return isa<BitCastInst>(Float) &&
                             Float->getType()->isFloatTy() &&
                             !bitsCanBeSeen(*cast<Instruction>(Float));
                    });
           });
  });
}

static Value *replaceQuieting(Instruction &I, Value *Bits,
                              const DominatorTree &DT) {
  Value *IfNan = Case{DT, Bits, true}.chosenBy(I), *Converted = nullptr;
  if (!IfNan || Case{DT, Bits, false}.chosenBy(I) != Bits ||
      !match(IfNan, m_Or(m_Specific(Bits), m_SpecificInt(QuietBit))))
    return nullptr;
  bool IsQuiet = match(Bits, m_BitCast(m_Value(Converted))) &&
                 isa<FPTruncInst>(Converted) &&
                 Converted->getType()->isBFloatTy();
  SmallVector<User *> Floats;
  if (!findWidened(I, Floats))
    return IsQuiet ? Bits : nullptr;
  // As a conversion, it may become part of arithmetic on bf16.
  for (User *Float : Floats) {
    IRBuilder<> B(cast<Instruction>(Float));
    Float->replaceAllUsesWith(
        B.CreateFPExt(B.CreateBitCast(Bits, B.getBFloatTy()), B.getFloatTy()));
  }
  return Bits;
}

bool findBFloats(Function &F, FunctionAnalysisManager &FAM) {
  bool Changed = false;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
    for (Instruction &I : *BB) {
      if (!isa<PHINode, SelectInst>(I) ||
          (!I.getType()->isIntegerTy(16) && !I.getType()->isIntegerTy(32)))
        continue;
      auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
      Instruction *Fork = isa<SelectInst>(I)
                              ? &I
                              : DT[BB]->getIDom()->getBlock()->getTerminator();
      Value *Number = testedBy(Fork->getOperand(0)), *New = nullptr;
      if (Number && Number->getType()->isFloatTy())
        New = replaceRounding(I, Number, DT);
      else if (Number && Number->getType()->isIntegerTy(16))
        New = replaceQuieting(I, Number, DT);
      if (New)
        I.replaceAllUsesWith(New);
      Changed |= New != nullptr;
    }
  }
  return Changed;
}

} // namespace ptxforge
