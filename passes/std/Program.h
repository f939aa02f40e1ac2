#ifndef PTXFORGE_PASSES_STD_PROGRAM_H
#define PTXFORGE_PASSES_STD_PROGRAM_H

#include "passes/utils/IRUtils.h"
#include "passes/utils/StdNames.h"
#include "llvm/IR/Module.h"

namespace ptxforge {

/// Whether the one kernel of \p M is that which runs `main`.
inline bool isProgram(const llvm::Module &M) {
  const llvm::Function *Start = M.getFunction(std_name::Start);
  return Start && llvm::none_of(M, [&](const llvm::Function &F) {
           return isKernel(F) && &F != Start;
         });
}

} // namespace ptxforge

#endif
