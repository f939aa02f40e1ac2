// A program has hundreds of copies of a variable length, and one thread to make
// each. Expanded in place, each is either a loop over bytes, at 25 MB/s, or
// several loops for ptxas to work through. So all call one function for their
// kind, which goes by the alignment that it finds.

#include "passes/Passes.h"
#include "passes/std/Program.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

/// Its parameters are the destination, the source or the byte, and the length.
static Function *copierFor(const MemIntrinsic &Copy, Module &M) {
  bool Fills = isa<MemSetInst>(Copy);
  StringRef Name = Fills ? "__ptxforge_fill" : "__ptxforge_move";
  if (Function *Known = M.getFunction(Name))
    return Known;
  IRBuilder<> B(M.getContext());
  Type *Second = Fills ? static_cast<Type *>(B.getInt8Ty()) : B.getPtrTy();
  Function *F = Function::Create(
      FunctionType::get(B.getVoidTy(), {B.getPtrTy(), Second, B.getInt64Ty()},
                        /*isVarArg=*/false),
      GlobalValue::InternalLinkage, Name, M);
  F->addFnAttr(Attribute::NoInline);
  F->addFnAttr(Attribute::NoUnwind);
  auto NewBlock = [&] { return BasicBlock::Create(M.getContext(), "", F); };
  B.SetInsertPoint(NewBlock());
  Value *To = F->getArg(0), *From = F->getArg(1), *Length = F->getArg(2);
  Value *Bits = B.CreatePtrToInt(To, B.getInt64Ty());
  if (!Fills)
    Bits = B.CreateOr(Bits, B.CreatePtrToInt(From, B.getInt64Ty()));
  for (uint64_t Bytes : {16, 8, 4, 1}) {
    BasicBlock *Otherwise = nullptr;
    if (Bytes > 1) {
      BasicBlock *Fits = NewBlock();
      Otherwise = NewBlock();
      B.CreateCondBr(B.CreateIsNull(B.CreateAnd(Bits, Bytes - 1)), Fits,
                     Otherwise);
      B.SetInsertPoint(Fits);
    }
    if (Fills)
      B.CreateMemSet(To, From, Length, Align(Bytes));
    else
      B.CreateMemMove(To, Align(Bytes), From, Align(Bytes), Length);
    B.CreateRetVoid();
    if (Otherwise)
      B.SetInsertPoint(Otherwise);
  }
  return F;
}

void shareCopies(Module &M, PassContext &Ctx) {
  if (!Ctx.Options.optimizes() || !isProgram(M))
    return;
  for (Instruction *I : findInstructions(M, IsaPred<MemIntrinsic>)) {
    auto &Copy = cast<MemIntrinsic>(*I);
    if (Copy.isVolatile() || isa<Constant>(Copy.getLength()))
      continue;
    IRBuilder<> B(&Copy);
    auto Generic = [&](Value *V) {
      return V->getType()->isPointerTy()
                 ? B.CreateAddrSpaceCast(V, B.getPtrTy())
                 : V;
    };
    B.CreateCall(copierFor(Copy, M),
                 {Generic(Copy.getRawDest()), Generic(Copy.getArgOperand(1)),
                  B.CreateZExtOrTrunc(Copy.getLength(), B.getInt64Ty())});
    Copy.eraseFromParent();
  }
}

} // namespace ptxforge
