#ifndef PTXFORGE_LINKER_INPUT_READMODULE_H
#define PTXFORGE_LINKER_INPUT_READMODULE_H

#include "linker/input/InputFiles.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace ptxforge {

/// Opens bitcode or textual IR, leaving its function bodies unread.
/// The module has this target's data layout, and the file's name.
llvm::Expected<std::unique_ptr<llvm::Module>>
readModule(const InputFile &File, llvm::LLVMContext &Context);

/// Whether \p File is text that, by its suffix and contents, is not meant as
/// IR.
bool isForeignText(const InputFile &File);

/// Starts the name of a dead variable in the Rust that ptxcc -c has compiled.
constexpr llvm::StringLiteral RustObjectStamp = "ptxforge.needs.rust.";

/// Whether \p M, whose metadata has been read, names no other producer.
bool isWrittenByRustc(const llvm::Module &M);

/// Whether \p M, whose metadata has been read, is as rustc alone wrote it.
bool isFromRustc(const llvm::Module &M);

/// Explains an error of LLVM's bitcode reader.
llvm::Error badBitcode(const InputFile &File, llvm::Error Cause);

} // namespace ptxforge

#endif
