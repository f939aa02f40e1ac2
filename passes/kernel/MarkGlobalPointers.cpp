// The host can only pass pointers to global memory. The backend knows that of
// a pointer parameter, but not of one inside a slice or a struct, and learns it
// too late for atomics and alias analysis. A cast to global and back says so;
// InferAddressSpaces then carries it to the loads and stores.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/ParamOrigin.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace ptxforge {

bool markGlobalPointers(Function &F, AnalysisManager<Function> &) {
  if (!isKernel(F))
    return false;
  auto Pointers = findHostPointers(F);
  for (auto &[Origin, Copies] : Pointers) {
    for (Value *Pointer : Copies) {
      auto *I = dyn_cast<Instruction>(Pointer);
      IRBuilder<> B(I ? I->getNextNode()
                      : &*F.front().getFirstNonPHIOrDbgOrAlloca());
      Value *Global = B.CreateAddrSpaceCast(
          Pointer, B.getPtrTy(NVPTXAS::ADDRESS_SPACE_GLOBAL));
      Pointer->replaceUsesWithIf(
          B.CreateAddrSpaceCast(Global, Pointer->getType()),
          [&](Use &U) { return U.getUser() != Global; });
    }
  }
  return !Pointers.empty();
}

} // namespace ptxforge
