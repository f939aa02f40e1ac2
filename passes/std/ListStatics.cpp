// A test that panics may leave a lock held, so the next must find all statics
// as they were at first. To load the module anew takes time in proportion to
// its code, for each such test. So a module of tests lists the address and size
// of what it can write, and ptxrun puts the bytes back.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/StdNames.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace ptxforge {

void listStatics(Module &M, PassContext &) {
  if (!M.getNamedGlobal(std_name::Tests))
    return;
  IRBuilder<> B(M.getContext());
  StructType *Entry = StructType::get(B.getPtrTy(), B.getInt64Ty());
  SmallVector<Constant *> Entries;
  for (GlobalVariable &GV : M.globals()) {
    if (GV.isDeclaration() || GV.isConstant() || isLLVMList(GV) ||
        GV.getAddressSpace() > NVPTXAS::ADDRESS_SPACE_GLOBAL)
      continue;
    if (uint64_t Bytes = M.getDataLayout().getTypeAllocSize(GV.getValueType()))
      Entries.push_back(ConstantStruct::get(
          Entry, ConstantExpr::getPointerCast(&GV, B.getPtrTy()),
          B.getInt64(Bytes)));
  }
  ArrayType *List = ArrayType::get(Entry, Entries.size());
  M.insertGlobalVariable(new GlobalVariable(
      List, /*isConstant=*/true, GlobalValue::ExternalLinkage,
      ConstantArray::get(List, Entries), std_name::Statics));
}

} // namespace ptxforge
