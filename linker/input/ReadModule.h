#ifndef PTXFORGE_LINKER_INPUT_READMODULE_H
#define PTXFORGE_LINKER_INPUT_READMODULE_H

#include "linker/input/InputFiles.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace ptxforge {

/// Opens bitcode, leaving its function bodies unread, or parses textual IR.
/// The module has this target's data layout, and the file's name.
llvm::Expected<std::unique_ptr<llvm::Module>>
readModule(const InputFile &File, llvm::LLVMContext &Context);

/// Explains an error of LLVM's bitcode reader.
llvm::Error badBitcode(const InputFile &File, llvm::Error Cause);

} // namespace ptxforge

#endif
