// The machine is a loop around one switch, with a case for the start of each
// function and for what follows each call. What a call must not lose goes into
// a frame: the function's variables, and the values that it needs afterwards.
// Arguments and results are passed in memory too. So next to nothing is live at
// the switch, which keeps ptxas quick and the registers few.

#include "passes/messages/StackMachine.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace ptxforge {

/// That of malloc.
static constexpr Align FrameAlign = Align::Constant<16>();
/// The header has the frame below, the case to return to, and the size.
static constexpr uint64_t BelowAt = 0, ReturnAt = 8, SizeAt = 12,
                          HeaderBytes = 16;

namespace {
class StackMachine {
public:
  StackMachine(Function &Entry, ArrayRef<Function *> Members,
               uint64_t StackBytes);

private:
  struct Member {
    ConstantInt *Case = nullptr;
    uint64_t FrameBytes = 0;
    /// Of other members; each ends its block.
    SmallVector<CallInst *> Calls;
  };

  BasicBlock *addBlock() {
    return BasicBlock::Create(B.getContext(), "", &Entry);
  }
  ConstantInt *addCase(BasicBlock *To);
  Value *fieldOf(Value *Base, uint64_t Offset) {
    return B.CreateInBoundsPtrAdd(Base, B.getInt64(Offset));
  }
  Value *read(AllocaInst *Register) {
    return B.CreateLoad(Register->getAllocatedType(), Register);
  }
  Value *mailbox(uint64_t &Offset, Type *T);
  void send(ArrayRef<Value *> Values);
  Value *receive(Type *T, uint64_t &Offset) {
    return B.CreateLoad(T, mailbox(Offset, T));
  }
  void call(Function &Callee, ArrayRef<Value *> Args, BasicBlock *Next);
  uint64_t moveIntoFrame(Function &F);
  void prepare(Function &F);
  void absorb(Function &F);
  void fillPush(uint64_t StackBytes);
  void fillPop(uint64_t StackBytes);

  Function &Entry;
  IRBuilder<> B;
  DenseMap<Function *, Member> Known;
  /// It has the mailbox, for arguments and results, and then the frames.
  AllocaInst *Stack;
  uint64_t MailboxBytes = 0;
  /// These become SSA values in the end. The last two are for Push.
  AllocaInst *Frame, *Used, *Case, *ReturnCase, *Size;
  BasicBlock *Push, *Pop;
  SwitchInst *Choice;
};
} // namespace

bool fitsMachine(const Function &F) {
  return !F.isVarArg() &&
         none_of(F.args(), std::mem_fn(&Argument::hasByValAttr)) &&
         all_of(instructions(F), [](const Instruction &I) {
           const auto *Slot = dyn_cast<AllocaInst>(&I);
           return !isa<InvokeInst>(I) &&
                  (!Slot ||
                   (Slot->isStaticAlloca() && Slot->getAlign() <= FrameAlign));
         });
}

ConstantInt *StackMachine::addCase(BasicBlock *To) {
  ConstantInt *Number = B.getInt32(Choice->getNumCases());
  Choice->addCase(Number, To);
  return Number;
}

/// The address of a \p T at \p Offset or after, which then moves past it.
Value *StackMachine::mailbox(uint64_t &Offset, Type *T) {
  const DataLayout &DL = Entry.getDataLayout();
  uint64_t At = alignTo(Offset, DL.getABITypeAlign(T));
  Offset = At + DL.getTypeAllocSize(T);
  MailboxBytes = std::max(MailboxBytes, alignTo(Offset, FrameAlign));
  Stack->setAlignment(std::max(Stack->getAlign(), DL.getABITypeAlign(T)));
  return fieldOf(Stack, At);
}

void StackMachine::send(ArrayRef<Value *> Values) {
  uint64_t Offset = 0;
  for (Value *V : Values)
    B.CreateStore(V, mailbox(Offset, V->getType()));
}

void StackMachine::call(Function &Callee, ArrayRef<Value *> Args,
                        BasicBlock *Next) {
  send(Args);
  B.CreateStore(Known.at(&Callee).Case, Case);
  B.CreateStore(B.getInt32(Known.at(&Callee).FrameBytes), Size);
  B.CreateStore(addCase(Next), ReturnCase);
  B.CreateBr(Push);
}

/// Whether a way from \p I to a use of it leads through one of \p Blocks.
static bool livesInto(const Instruction &I,
                      const SmallPtrSetImpl<const BasicBlock *> &Blocks) {
  SmallSetVector<const BasicBlock *, 8> Live;
  for (const Use &U : I.uses()) {
    const auto *User = cast<Instruction>(U.getUser());
    const auto *Phi = dyn_cast<PHINode>(User);
    Live.insert(Phi ? Phi->getIncomingBlock(U) : User->getParent());
  }
  for (size_t Next = 0; Next < Live.size(); ++Next) {
    if (Live[Next] == I.getParent())
      continue;
    if (Blocks.contains(Live[Next]))
      return true;
    Live.insert_range(predecessors(Live[Next]));
  }
  return false;
}

/// Returns the size of the frame.
uint64_t StackMachine::moveIntoFrame(Function &F) {
  uint64_t Bytes = HeaderBytes;
  for (Instruction &I : make_early_inc_range(F.front())) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    if (!Slot)
      continue;
    Bytes = alignTo(Bytes, std::min(Slot->getAlign(), FrameAlign));
    // A phi must have one value for all the edges from one block.
    DenseMap<Instruction *, Value *> Addresses;
    for (Use &U : make_early_inc_range(Slot->uses())) {
      auto *At = cast<Instruction>(U.getUser());
      if (auto *Phi = dyn_cast<PHINode>(At))
        At = Phi->getIncomingBlock(U)->getTerminator();
      B.SetInsertPoint(At);
      Value *&Address = Addresses[At];
      if (!Address)
        Address = fieldOf(read(Frame), Bytes);
      U.set(Address);
    }
    Bytes += Slot->getAllocationSize(F.getDataLayout())
                 .value_or(TypeSize::getZero());
  }
  for (Instruction &I : make_early_inc_range(F.front()))
    if (isa<AllocaInst>(I))
      I.eraseFromParent();
  return alignTo(Bytes, FrameAlign);
}

/// Leaves no value of \p F live across a call of a member.
void StackMachine::prepare(Function &F) {
  Member &Own = Known[&F];
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    // What they promise holds of one call, and of variables on the stack.
    I.setAAMetadata(AAMDNodes());
    auto *Call = dyn_cast<CallInst>(&I);
    if (isa<LifetimeIntrinsic, NoAliasScopeDeclInst>(I))
      I.eraseFromParent();
    else if (Call && Known.contains(Call->getCalledFunction()))
      Own.Calls.push_back(Call);
    else if (Call)
      Call->setTailCall(false);
  }

  B.SetInsertPoint(F.front().getFirstNonPHIOrDbgOrAlloca());
  uint64_t Offset = 0;
  for (Argument &Arg : F.args())
    Arg.replaceAllUsesWith(receive(Arg.getType(), Offset));
  // No call comes before the variables.
  for (Instruction &I : make_early_inc_range(drop_begin(F.front())))
    if (isa<AllocaInst>(I))
      I.moveBefore(F.front().begin());
  SmallPtrSet<const BasicBlock *, 16> Resumed;
  for (CallInst *Call : Own.Calls) {
    BasicBlock *Next = Call->getParent()->splitBasicBlock(Call->getNextNode());
    Resumed.insert(Next);
    B.SetInsertPoint(Next->begin());
    Offset = 0;
    if (!Call->use_empty())
      Call->replaceAllUsesWith(receive(Call->getType(), Offset));
  }
  SmallVector<Instruction *> Kept;
  for (Instruction &I : instructions(F))
    if (!isa<AllocaInst>(I) && livesInto(I, Resumed))
      Kept.push_back(&I);
  for (Instruction *I : Kept)
    DemoteRegToStack(*I);
  Own.FrameBytes = moveIntoFrame(F);
}

void StackMachine::absorb(Function &F) {
  for (CallInst *Call : Known.at(&F).Calls) {
    BasicBlock *BB = Call->getParent(), *Next = BB->getSingleSuccessor();
    BB->getTerminator()->eraseFromParent();
    B.SetInsertPoint(BB);
    call(*Call->getCalledFunction(), SmallVector<Value *>(Call->args()), Next);
    Call->eraseFromParent();
  }
  for (BasicBlock &BB : F)
    if (auto *Return = dyn_cast<ReturnInst>(BB.getTerminator())) {
      B.SetInsertPoint(Return);
      send(SmallVector<Value *>(Return->operand_values()));
      B.CreateBr(Pop);
      Return->eraseFromParent();
    }
  Entry.splice(Entry.end(), &F);
}

void StackMachine::fillPush(uint64_t StackBytes) {
  BasicBlock *Allocate = addBlock(), *Fill = addBlock();
  B.SetInsertPoint(Push);
  Value *Below = read(Frame), *Before = read(Used), *Bytes = read(Size);
  Value *After = B.CreateAdd(Before, Bytes);
  B.CreateStore(After, Used);
  B.CreateStore(B.CreatePtrAdd(fieldOf(Stack, MailboxBytes),
                               B.CreateZExt(Before, B.getInt64Ty())),
                Frame);
  B.CreateCondBr(B.CreateICmpUGT(After, B.getInt32(StackBytes)), Allocate,
                 Fill);

  B.SetInsertPoint(Allocate);
  Value *Heap = callRuntime(B, "malloc", B.getPtrTy(),
                            B.CreateZExt(Bytes, B.getInt64Ty()));
  B.CreateStore(Heap, Frame);
  B.CreateCondBr(B.CreateIsNull(Heap), Choice->getDefaultDest(), Fill);

  B.SetInsertPoint(Fill);
  Value *New = read(Frame);
  B.CreateStore(Below, fieldOf(New, BelowAt));
  B.CreateStore(read(ReturnCase), fieldOf(New, ReturnAt));
  B.CreateStore(Bytes, fieldOf(New, SizeAt));
  B.CreateBr(Choice->getParent());
}

void StackMachine::fillPop(uint64_t StackBytes) {
  BasicBlock *Release = addBlock();
  B.SetInsertPoint(Pop);
  Value *Old = read(Frame), *Before = read(Used);
  B.CreateStore(B.CreateLoad(B.getPtrTy(), fieldOf(Old, BelowAt)), Frame);
  B.CreateStore(B.CreateLoad(B.getInt32Ty(), fieldOf(Old, ReturnAt)), Case);
  Value *Bytes = B.CreateLoad(B.getInt32Ty(), fieldOf(Old, SizeAt));
  B.CreateStore(B.CreateSub(Before, Bytes), Used);
  B.CreateCondBr(B.CreateICmpUGT(Before, B.getInt32(StackBytes)), Release,
                 Choice->getParent());

  B.SetInsertPoint(Release);
  callRuntime(B, "free", B.getVoidTy(), Old);
  B.CreateBr(Choice->getParent());
}

StackMachine::StackMachine(Function &Entry, ArrayRef<Function *> Members,
                           uint64_t StackBytes)
    : Entry(Entry), B(Entry.getContext()) {
  GlobalValue::LinkageTypes Linkage = Entry.getLinkage();
  Entry.deleteBody();
  Entry.setLinkage(Linkage);
  Entry.removeFnAttr(Attribute::Memory);
  BasicBlock *Start = addBlock(), *Choose = addBlock(), *Fail = addBlock(),
             *End = addBlock();
  Push = addBlock();
  Pop = addBlock();
  B.SetInsertPoint(Start);
  Stack = B.CreateAlloca(B.getInt8Ty());
  Stack->setAlignment(FrameAlign);
  Frame = B.CreateAlloca(B.getPtrTy());
  for (AllocaInst **Register : {&Used, &Case, &ReturnCase, &Size})
    *Register = B.CreateAlloca(B.getInt32Ty());
  B.CreateStore(Constant::getNullValue(B.getPtrTy()), Frame);
  B.CreateStore(B.getInt32(0), Used);
  B.SetInsertPoint(Choose);
  Choice = B.CreateSwitch(read(Case), Fail);
  B.SetInsertPoint(Fail);
  B.CreateIntrinsic(Intrinsic::trap, {});
  B.CreateUnreachable();

  for (Function *F : Members)
    Known.try_emplace(F);
  for (Function *F : Members)
    prepare(*F);
  for (Function *F : Members)
    Known[F].Case = addCase(&F->front());
  B.SetInsertPoint(Start);
  call(*Members.front(), SmallVector<Value *>(make_pointer_range(Entry.args())),
       End);
  B.SetInsertPoint(End);
  uint64_t Offset = 0;
  Type *Result = Entry.getReturnType();
  B.CreateRet(Result->isVoidTy() ? nullptr : receive(Result, Offset));
  for (Function *F : Members)
    absorb(*F);
  for (Function *F : Members)
    F->eraseFromParent();

  fillPush(StackBytes);
  fillPop(StackBytes);
  Stack->setAllocatedType(
      ArrayType::get(B.getInt8Ty(), MailboxBytes + StackBytes));
  removeUnreachableBlocks(Entry);
  DominatorTree DT(Entry);
  PromoteMemToReg({Frame, Used, Case, ReturnCase, Size}, DT);
}

void mergeIntoMachine(Function &Entry, ArrayRef<Function *> Members,
                      uint64_t StackBytes) {
  assert(all_of(Members, [](Function *F) { return fitsMachine(*F); }));
  StackMachine(Entry, Members, StackBytes);
}

} // namespace ptxforge
