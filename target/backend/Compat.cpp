#include "target/backend/Compat.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptxforge {

#if LLVM_VERSION_MAJOR >= 23

using ConditionalBranch = CondBrInst;
using SCEVOperand = SCEVUse;

void copyModuleAsm(const Module &From, Module &To) {
  // Without the fragment's GPU and features: the link has one of each.
  for (const Module::GlobalAsmFragment &Fragment : From.getModuleInlineAsm())
    To.appendModuleInlineAsm(Fragment.Asm);
}

void clearModuleAsm(Module &M) { M.removeModuleInlineAsm(); }

void flushFloatsToZero(Function &F) {
  F.addFnAttrs(AttrBuilder(F.getContext())
                   .addDenormalFPEnvAttr({F.getDenormalFPEnv().DefaultMode,
                                          DenormalMode::getPreserveSign()}));
}

CallInst *createIntrinsicCall(IRBuilderBase &B, Type *Result, unsigned ID,
                              ArrayRef<Value *> Args) {
  return B.CreateIntrinsicWithoutFolding(Result, ID, Args);
}

InlineParams aggressiveInlineParams() { return getInlineParamsFromOptLevel(3); }

#else

using ConditionalBranch = BranchInst;
using SCEVOperand = const SCEV *;

void copyModuleAsm(const Module &From, Module &To) {
  To.appendModuleInlineAsm(From.getModuleInlineAsm());
}

void clearModuleAsm(Module &M) { M.setModuleInlineAsm(""); }

void flushFloatsToZero(Function &F) {
  F.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
}

CallInst *createIntrinsicCall(IRBuilderBase &B, Type *Result, unsigned ID,
                              ArrayRef<Value *> Args) {
  return B.CreateIntrinsic(Result, ID, Args);
}

InlineParams aggressiveInlineParams() { return getInlineParams(3, 0); }

#endif

void invertBranch(Instruction &Branch) {
  IRBuilder<> B(&Branch);
  InvertBranch(cast<ConditionalBranch>(&Branch), B);
}

const SCEV *sequentialUMin(ScalarEvolution &SE, ArrayRef<const SCEV *> Terms) {
  SmallVector<SCEVOperand> Operands(Terms);
  return SE.getUMinFromMismatchedTypes(Operands, /*Sequential=*/true);
}

} // namespace ptxforge
