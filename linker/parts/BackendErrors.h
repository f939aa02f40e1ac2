#ifndef PTXFORGE_LINKER_PARTS_BACKENDERRORS_H
#define PTXFORGE_LINKER_PARTS_BACKENDERRORS_H

#include <string>
#include <vector>

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace ptxforge {

/// Makes \p Context add its errors to \p Messages, in the user's terms. By
/// default LLVM would print one and exit.
void collectErrors(llvm::LLVMContext &Context,
                   std::vector<std::string> &Messages);

} // namespace ptxforge

#endif
