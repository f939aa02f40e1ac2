// Which of ptxcc's inputs are sources, and in which language.

#ifndef PTXFORGE_DRIVER_LANGUAGES_H
#define PTXFORGE_DRIVER_LANGUAGES_H

#include "driver/Options.h"
#include "linker/Config.h"

namespace ptxforge {

/// None is for the linker.
enum class Language : uint8_t { None, Cuda, C, Cxx, Rust, Cargo };

/// The language of each input of \p C, by -x or else by its suffix. Reports
/// every input that is missing or that nothing can read, which is best known
/// before anything is compiled.
std::vector<Language> readLanguages(const llvm::opt::ArgList &Args,
                                    const Config &C, Diagnostics &Diag);

/// As Clang's -x spells it; empty if it is not for Clang.
llvm::StringRef clangName(Language L);

} // namespace ptxforge

#endif
