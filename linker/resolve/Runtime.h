#ifndef PTXFORGE_LINKER_RESOLVE_RUNTIME_H
#define PTXFORGE_LINKER_RESOLVE_RUNTIME_H

#include "linker/input/InputFiles.h"

namespace ptxforge {

/// The definitions that the linker brings by itself: libdevice, which is not
/// even looked for until a link needs it, and the built-in functions.
class Runtime {
public:
  Runtime(const Config &C, Diagnostics &Diag) : C(C), Diag(Diag) {}

  struct Definition {
    const InputFile *File = nullptr;
    std::string Name;
  };
  /// Where to take \p Name from, unless the user defines it. With no file, an
  /// archive's weak definition, such as compiler_builtins has, is used.
  Definition find(llvm::StringRef Name);

  /// Records that a math function was taken from compiler_builtins.
  void noteBuiltinsUsed() { Used = MathLibrary::Builtins; }
  /// The library that is pinned or was used; Auto if there is neither.
  MathLibrary mathLibrary() const;
  /// Empty unless it was read.
  llvm::StringRef libdevicePath() const { return LibdevicePath; }

private:
  const InputFile *libdevice();

  const Config &C;
  Diagnostics &Diag;
  MathLibrary Used = MathLibrary::Auto;
  bool Searched = false;
  std::string LibdevicePath;
  std::unique_ptr<llvm::MemoryBuffer> LibdeviceBuffer;
  InputFile Libdevice;
  std::deque<std::pair<std::string, InputFile>> Builtins;
};

} // namespace ptxforge

#endif
