// Two passes of the backend work with the constant in an index such as
// `sext(x + 5)`, and overlook that it is shorter than an address.
//
// SeparateConstOffsetFromGEP takes the constant out though the sum may wrap: if
// the sum is truncated, and in LLVM 22 if the address is `inbounds`. It also
// negates the least number before it extends it. LoadStoreVectorizer works out
// the distance of two addresses in the type of their indices, and joins those
// that lie 256 bytes apart. See LLVM's pull requests 221381, 183402 and 223500.
//
// Such an index is frozen, which neither looks through.

#include "passes/Passes.h"
#include "target/backend/Compat.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// Whether the pass looks for a constant among the operands of \p V.
static bool isLookedInto(const Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  return I && (isa<SExtInst, ZExtInst, TruncInst>(I) ||
               is_contained({Instruction::Add, Instruction::Sub,
                             Instruction::Or, Instruction::Xor},
                            I->getOpcode()));
}

/// The sum that \p Index is, if only `inbounds` has the pass extend its terms.
static Use *findWrappingSum(Use &Index, const DataLayout &DL) {
  Use *Sum = &Index;
  while (auto *Extension = dyn_cast<SExtInst>(Sum->get()))
    Sum = &Extension->getOperandUse(0);
  return TrustsInBounds && Sum->get()->getType()->getScalarSizeInBits() < 64 &&
                 isa<Instruction>(Sum->get()) &&
                 match(Sum->get(), m_c_Add(m_Value(), m_NonNegative())) &&
                 !cast<Instruction>(Sum->get())->hasNoSignedWrap() &&
                 !isKnownNonNegative(*Sum, DL)
             ? Sum
             : nullptr;
}

/// Whether a constant in \p I may be misjudged, wherever in an index that is.
static bool mayMislead(const Instruction &I) {
  // Times the size of an element, a larger one may not fit in 32 bits.
  constexpr unsigned ConstantBits = 21;
  unsigned Bits = I.getType()->getScalarSizeInBits();
  if (Bits < 32)
    return isa<BinaryOperator, TruncInst, PHINode, ExtractValueInst>(I);
  return Bits < 64 && isLookedInto(&I) &&
         any_of(
             I.operand_values(),
             [&](const Value *V) {
               const auto *Number = dyn_cast<ConstantInt>(V);
               return isa<TruncInst>(I)
                          ? isLookedInto(V)
                          : Number &&
                                !Number->getValue().isSignedIntN(ConstantBits);
             });
}

static bool freezeOffsets(Function &F) {
  SmallSetVector<Use *, 16> Terms, Wrapping;
  for (Instruction &I : instructions(F))
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
      for (Use &Index : Address->indices()) {
        if (Use *Sum = findWrappingSum(Index, F.getDataLayout());
            Sum && Address->isInBounds())
          Wrapping.insert(Sum);
        else
          Terms.insert(&Index);
      }
  // An address has 64 bits, so all that is shorter is extended on the way.
  for (size_t Next = 0; Next < Terms.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Terms[Next]->get());
    if (I && mayMislead(*I))
      Wrapping.insert(Terms[Next]);
    else if (I && isLookedInto(I))
      Terms.insert_range(make_pointer_range(I->operands()));
  }
  for (Use *U : Wrapping)
    *U = new FreezeInst(*U, "", cast<Instruction>(U->getUser())->getIterator());
  return !Wrapping.empty();
}

void hideExtendedOffsetsAgain(Module &M, PassContext &Ctx) {
  if (Ctx.Options.optimizes())
    for (Function &F : M)
      freezeOffsets(F);
}

bool hideExtendedOffsets(Function &F, AnalysisManager<Function> &) {
  return freezeOffsets(F);
}

} // namespace ptxforge
