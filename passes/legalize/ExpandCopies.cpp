// A GPU has no memcpy, memmove or memset to call. The backend would move a long
// copy a byte at a time and a short one in 8 bytes at most, and LLVM 22's
// erases a memmove between two address spaces. So each becomes loads and stores
// here.
//
// A copy is made of steps. A step loads a few pieces and then stores them, so
// its loads wait for memory together, and it is right however the two sides
// overlap. A run repeats one step, in a loop unless it is short. The runs take
// ever smaller steps until the length is used up. Where the destination may
// start inside the source, a second path has the same runs backwards.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace ptxforge {

/// In bytes. The backend joins two of these where a GPU has wider accesses.
static constexpr uint64_t WidestPiece = 16;
/// The limits of a step of fixed length, each of which fills 32 registers.
static constexpr uint64_t MostStepBytes = 128, MostStepAccesses = 32;
/// A fixed length of up to this many steps needs no loop.
static constexpr uint64_t MostStraightSteps = 4;
/// The pieces in the largest step of a variable length.
static constexpr uint64_t PiecesAtOnce = 4;

namespace {

/// The source or the destination.
struct CopySide {
  Value *Pointer = nullptr;
  Align Alignment;
};

/// Covers the bytes from the end of the run before it up to End.
struct CopyRun {
  uint64_t Step;
  Value *End;
  /// Both sides have this alignment, if the run is not empty.
  Align Tested;
};

class CopyExpander {
public:
  CopyExpander(MemIntrinsic &Call, bool ForSpeed);
  void expand();

private:
  void planFixed(uint64_t Size);
  void planVariable();
  bool mayOverlap() const;
  void emitRuns(bool Backwards);
  void emitRun(const CopyRun &Run, Value *Start, bool Backwards);
  void emitStep(const CopyRun &Run, Value *Offset, Align OffsetAlign);
  Value *fillOf(Type *Piece);
  Value *addressOf(const CopySide &Side);

  MemIntrinsic &Call;
  IRBuilder<> B;
  bool ForSpeed;
  CopySide To, From; ///< A fill has no pointer to copy from.
  Value *Length;
  /// A piece suits the side that is better aligned; the backend splits it for
  /// the other.
  uint64_t Narrow, Wide;
  SmallVector<CopyRun, 4> Runs;
};

} // namespace

/// A slot on the stack can be given the alignment that the other side has.
static void raiseAlignment(CopySide &Side, Align Wanted, const DataLayout &DL) {
  APInt Offset(DL.getIndexTypeSizeInBits(Side.Pointer->getType()), 0);
  auto *Slot = dyn_cast<AllocaInst>(
      Side.Pointer->stripAndAccumulateConstantOffsets(DL, Offset, true));
  if (!Slot || !Slot->isStaticAlloca())
    return;
  Wanted = commonAlignment(Wanted, Offset.getZExtValue());
  Slot->setAlignment(std::max(Slot->getAlign(), Wanted));
  Side.Alignment = std::max(Side.Alignment, Wanted);
}

static CopySide sideOf(Value *Pointer, MaybeAlign Given, const DataLayout &DL) {
  unsigned Zeros = computeKnownBits(Pointer, DL).countMinTrailingZeros();
  return {Pointer,
          std::max(Given.valueOrOne(), Align(1ULL << std::min(Zeros, 5U)))};
}

CopyExpander::CopyExpander(MemIntrinsic &Call, bool ForSpeed)
    : Call(Call), B(&Call), ForSpeed(ForSpeed),
      Length(B.CreateZExtOrTrunc(Call.getLength(), B.getInt64Ty())) {
  const DataLayout &DL = Call.getDataLayout();
  Align Useful(WidestPiece);
  if (auto *Size = dyn_cast<ConstantInt>(Length))
    Useful = Align(
        bit_floor(std::clamp<uint64_t>(Size->getZExtValue(), 1, WidestPiece)));
  To = sideOf(Call.getRawDest(), Call.getDestAlign(), DL);
  if (auto *Copy = dyn_cast<MemTransferInst>(&Call)) {
    From = sideOf(Copy->getRawSource(), Copy->getSourceAlign(), DL);
    raiseAlignment(From, Useful, DL);
  }
  raiseAlignment(To, Useful, DL);
  if (!From.Pointer)
    From.Alignment = To.Alignment;
  Narrow = std::min({To.Alignment, From.Alignment, Align(WidestPiece)}).value();
  Wide = std::min(std::max(To.Alignment, From.Alignment).value(), WidestPiece);
}

void CopyExpander::planFixed(uint64_t Size) {
  uint64_t Step = std::min(MostStepBytes, MostStepAccesses * Narrow);
  // One step of twice the size saves a test and a second path, and in the
  // widest pieces it is faster than two.
  if (ForSpeed && Size > Step && Size <= 2 * Step &&
      (Narrow == WidestPiece || mayOverlap()))
    Step = Size;
  else if (Size > Step * (ForSpeed && !mayOverlap() ? MostStraightSteps : 1))
    Step = std::max(Wide, ForSpeed ? Step / 2 : 0);
  if (Size >= Step)
    Runs.push_back({Step, B.getInt64(alignDown(Size, Step)), Align()});
  if (Size % Step)
    Runs.push_back({Size % Step, Length, Align()});
}

void CopyExpander::planVariable() {
  unsigned Zeros =
      computeKnownBits(Length, Call.getDataLayout()).countMinTrailingZeros();
  uint64_t Unit = std::min<uint64_t>(Wide, 1ULL << std::min(Zeros, 5U));
  auto AddRun = [&](uint64_t Step) {
    Runs.push_back({Step, B.CreateAnd(Length, -Step), Align()});
  };
  if (ForSpeed) {
    // Most buffers are better aligned than their type says. A warp whose
    // threads disagree takes both loops, so the first must be much the faster.
    if (Narrow * PiecesAtOnce <= WidestPiece && !Call.isVolatile()) {
      Value *Bits = addressOf(To);
      if (From.Pointer)
        Bits = B.CreateOr(Bits, addressOf(From));
      Value *IsAligned = B.CreateIsNull(B.CreateAnd(Bits, WidestPiece - 1));
      Runs.push_back(
          {WidestPiece,
           B.CreateSelect(IsAligned, B.CreateAnd(Length, -WidestPiece),
                          B.getInt64(0)),
           Align(WidestPiece)});
    }
    if (Narrow * PiecesAtOnce > Wide)
      AddRun(Narrow * PiecesAtOnce);
  }
  if (Wide > Unit)
    AddRun(Wide);
  Runs.push_back({Unit, Length, Align()});
}

/// The space that \p Pointer is known to point into, or the generic one.
static unsigned knownSpaceOf(const Value *Pointer) {
  const Value *Object = getUnderlyingObject(Pointer);
  if (isa<AllocaInst>(Object))
    return ADDRESS_SPACE_LOCAL;
  unsigned Space = Pointer->getType()->getPointerAddressSpace();
  if (Space == ADDRESS_SPACE_GENERIC)
    Space = Object->getType()->getPointerAddressSpace();
  return Space == ADDRESS_SPACE_SHARED_CLUSTER ? ADDRESS_SPACE_SHARED : Space;
}

bool CopyExpander::mayOverlap() const {
  if (!isa<MemMoveInst>(Call))
    return false;
  unsigned ToSpace = knownSpaceOf(To.Pointer);
  unsigned FromSpace = knownSpaceOf(From.Pointer);
  if (!is_contained({ADDRESS_SPACE_GENERIC, ADDRESS_SPACE_GLOBAL,
                     ADDRESS_SPACE_SHARED, ADDRESS_SPACE_LOCAL},
                    FromSpace))
    return false; // Nothing writes there.
  if (ToSpace != FromSpace && ToSpace != ADDRESS_SPACE_GENERIC &&
      FromSpace != ADDRESS_SPACE_GENERIC)
    return false;
  // Two variables may be one: all dynamic shared memory starts at one address.
  const Value *Written = getUnderlyingObject(To.Pointer);
  const Value *Read = getUnderlyingObject(From.Pointer);
  auto IsApart = [](const Value *Slot, const Value *Other) {
    return isIdentifiedFunctionLocal(Slot) &&
           (isIdentifiedObject(Other) || isa<Argument>(Other));
  };
  if (Written != Read && (IsApart(Written, Read) || IsApart(Read, Written)))
    return false;
  // A slot that is only ever copied to and from has no other name.
  for (auto [Slot, Other] :
       {std::pair(Written, Read), std::pair(Read, Written)})
    if (Slot != Other && isa<AllocaInst>(Slot) &&
        all_of(Slot->users(), IsaPred<MemIntrinsic>))
      return false;
  return true;
}

Value *CopyExpander::addressOf(const CopySide &Side) {
  return B.CreatePtrToInt(Side.Pointer, B.getInt64Ty());
}

Value *CopyExpander::fillOf(Type *Piece) {
  Type *Word = Piece->getScalarType();
  Value *Fill = B.CreateMul(
      B.CreateZExt(cast<MemSetInst>(Call).getValue(), Word),
      B.getInt(APInt::getSplat(Word->getIntegerBitWidth(), APInt(8, 1))));
  auto *Vector = dyn_cast<FixedVectorType>(Piece);
  return Vector ? B.CreateVectorSplat(Vector->getNumElements(), Fill) : Fill;
}

void CopyExpander::emitStep(const CopyRun &Run, Value *Offset,
                            Align OffsetAlign) {
  auto Locate = [&](const CopySide &Side) {
    return CopySide{
        B.CreateInBoundsPtrAdd(Side.Pointer, Offset),
        std::min(std::max(Side.Alignment, Run.Tested), OffsetAlign)};
  };
  auto Advance = [&](const CopySide &Side, uint64_t By) {
    return By ? B.CreateInBoundsPtrAdd(Side.Pointer, B.getInt64(By))
              : Side.Pointer;
  };
  // The types that the call's metadata names are not those of the pieces.
  AAMDNodes Aliasing = Call.getAAMetadata();
  Aliasing.TBAA = Aliasing.TBAAStruct = nullptr;

  CopySide Source = From.Pointer ? Locate(From) : From;
  SmallVector<std::pair<uint64_t, Value *>> Pieces;
  for (uint64_t At = 0, Size; At < Run.Step; At += Size) {
    Size =
        std::min(std::max(Wide, Run.Tested.value()), bit_floor(Run.Step - At));
    Type *Piece = B.getIntNTy(std::min<uint64_t>(Size, 4) * 8);
    if (Size > 4)
      Piece = FixedVectorType::get(Piece, Size / 4);
    if (!From.Pointer) {
      Pieces.emplace_back(At, fillOf(Piece));
      continue;
    }
    LoadInst *Load = B.CreateAlignedLoad(Piece, Advance(Source, At),
                                         commonAlignment(Source.Alignment, At),
                                         Call.isVolatile());
    Load->setAAMetadata(Aliasing);
    Pieces.emplace_back(At, Load);
  }
  CopySide Destination = Locate(To);
  for (auto [At, Piece] : Pieces)
    B.CreateAlignedStore(Piece, Advance(Destination, At),
                         commonAlignment(Destination.Alignment, At),
                         Call.isVolatile())
        ->setAAMetadata(Aliasing);
}

/// The steps are as large as they should be, and ptxas would make them larger.
static MDNode *neverUnroll(LLVMContext &Context) {
  MDNode *Loop = MDNode::getDistinct(
      Context,
      {nullptr,
       MDNode::get(Context,
                   MDString::get(Context, "llvm.loop.unroll.disable"))});
  Loop->replaceOperandWith(0, Loop);
  return Loop;
}

void CopyExpander::emitRun(const CopyRun &Run, Value *Start, bool Backwards) {
  auto *Fixed =
      dyn_cast<ConstantInt>(Length) ? cast<ConstantInt>(Start) : nullptr;
  if (Fixed) {
    uint64_t First = Fixed->getZExtValue();
    uint64_t Steps =
        (cast<ConstantInt>(Run.End)->getZExtValue() - First) / Run.Step;
    if (Steps <= MostStraightSteps) {
      for (uint64_t Index : seq(Steps)) {
        uint64_t At =
            First + (Run.Step * (Backwards ? Steps - 1 - Index : Index));
        emitStep(Run, B.getInt64(At),
                 commonAlignment(Align(MostStepBytes), At));
      }
      return;
    }
  }

  Instruction *Next = &*B.GetInsertPoint();
  BasicBlock *Before = B.GetInsertBlock();
  BasicBlock *After = Before->splitBasicBlock(Next);
  BasicBlock *Body =
      BasicBlock::Create(B.getContext(), "copy", After->getParent(), After);
  Before->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Before);
  if (Fixed)
    B.CreateBr(Body);
  else
    B.CreateCondBr(B.CreateICmpNE(Start, Run.End), Body, After);

  B.SetInsertPoint(Body);
  PHINode *Reached = B.CreatePHI(B.getInt64Ty(), 2);
  Value *Stepped =
      B.CreateAdd(Reached, B.getInt64(Backwards ? -Run.Step : Run.Step));
  Reached->addIncoming(Backwards ? Run.End : Start, Before);
  Reached->addIncoming(Stepped, Body);
  emitStep(Run, Backwards ? Stepped : Reached, Align(Run.Step));
  B.CreateCondBr(B.CreateICmpNE(Stepped, Backwards ? Start : Run.End), Body,
                 After)
      ->setMetadata(LLVMContext::MD_loop, neverUnroll(B.getContext()));
  B.SetInsertPoint(After, After->begin());
  B.SetCurrentDebugLocation(Call.getDebugLoc());
}

void CopyExpander::emitRuns(bool Backwards) {
  for (size_t Count : seq(Runs.size())) {
    size_t Index = Backwards ? Runs.size() - 1 - Count : Count;
    emitRun(Runs[Index], Index ? Runs[Index - 1].End : B.getInt64(0),
            Backwards);
  }
}

void CopyExpander::expand() {
  auto *Fixed = dyn_cast<ConstantInt>(Length);
  if (Fixed)
    planFixed(Fixed->getZExtValue());
  else
    planVariable();

  if ((Fixed && (Runs.empty() || Fixed->equalsInt(Runs.front().Step))) ||
      !mayOverlap()) {
    emitRuns(/*Backwards=*/false);
  } else {
    bool SameSpace = To.Pointer->getType() == From.Pointer->getType();
    auto Comparable = [&](CopySide Side) {
      if (!SameSpace)
        Side.Pointer = B.CreateAddrSpaceCast(Side.Pointer, B.getPtrTy());
      return addressOf(Side);
    };
    Value *Written = Comparable(To), *Read = Comparable(From);
    Instruction *Backwards, *Forwards;
    SplitBlockAndInsertIfThenElse(
        B.CreateICmpULT(B.CreateSub(Written, Read), Length), &Call, &Backwards,
        &Forwards);
    for (Instruction *Path : {Backwards, Forwards}) {
      B.SetInsertPoint(Path);
      emitRuns(Path == Backwards);
    }
  }
  Call.eraseFromParent();
}

/// A slot has a fixed place only in the first block, which a loop may split.
static void gatherSlots(Function &F) {
  BasicBlock::iterator Top = F.front().getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &I : make_early_inc_range(make_range(Top, F.front().end())))
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Slot->moveBefore(Top);
}

void expandCopies(Module &M, PassContext &Ctx) {
  Function *Current = nullptr;
  // From the last, so that each split of a block moves few instructions.
  SmallVector<Instruction *> Calls = findInstructions(M, IsaPred<MemIntrinsic>);
  for (Instruction *Call : reverse(Calls)) {
    if (std::exchange(Current, Call->getFunction()) != Call->getFunction())
      gatherSlots(*Current);
    bool ForSpeed = Ctx.Options.optimizes() && !Current->hasOptSize();
    CopyExpander(cast<MemIntrinsic>(*Call), ForSpeed).expand();
  }
}

} // namespace ptxforge
