// The user's rustc, and the libraries that ptxcc builds with it.

#ifndef PTXFORGE_DRIVER_RUST_RUSTTOOLCHAIN_H
#define PTXFORGE_DRIVER_RUST_RUSTTOOLCHAIN_H

#include "driver/Frontend.h"
#include "support/Process.h"

namespace ptxforge {

/// One rustc for one GPU.
class RustToolchain {
public:
  /// Checks rustc, and builds what the cache lacks.
  static llvm::Expected<RustToolchain> prepare(const Job &J);

  /// Holds core, alloc and compiler_builtins.
  std::string sysroot() const { return Sysroot.path(); }
  std::string deviceCrate() const;
  /// The archive with the default panic handler and allocator.
  std::string defaults() const;
  /// The archives that a program with Rust code is linked against.
  std::vector<Input> libraries() const;

  /// What every crate is compiled with, whether by us or by cargo.
  std::vector<std::string> flags() const;
  /// A call of rustc for the GPU, with the sysroot \p Root.
  Command rustc(const std::string &Root) const;
  /// Runs rustc or cargo, whose messages go straight to the user. If it fails
  /// with errors for which \p WillRetry, they are not shown, and it is no
  /// error.
  llvm::Expected<Outcome>
  compile(Command Cmd, const llvm::Twine &What,
          llvm::function_ref<bool(llvm::StringRef)> WillRetry = {}) const;

  // For building further libraries.

  /// Has \p Build fill the folder of \p Entry, unless that holds \p Files.
  llvm::Error
  ensure(const CacheEntry &Entry, llvm::ArrayRef<std::string> Files,
         llvm::function_ref<llvm::Error(const std::string &)> Build) const;
  llvm::StringRef versionField(llvm::StringRef Name) const;
  llvm::Expected<std::string> findLibrarySource() const;
  /// The flag that names the files in \p Library as Rust's own builds do.
  std::string remapLibrary(const std::string &Library) const;
  /// Stands for the compiler, the build of core, and all our Rust sources.
  const std::string &keyOfSupport() const { return SupportKey; }

private:
  explicit RustToolchain(const Job &J);

  llvm::Error identify();
  llvm::Error buildSysroot(const std::string &Folder) const;
  llvm::Error buildSupport(const std::string &Source,
                           const std::string &Folder) const;

  const Job &J;
  std::string Program;
  std::string Version; ///< What `rustc -vV` prints.
  std::string SupportKey;
  CacheEntry Sysroot{""};
  CacheEntry Support{""}; ///< The device crate, and the defaults.
};

/// The program that the variable \p Variable names, or else \p Default.
std::string programFromEnvironment(llvm::StringRef Variable,
                                   llvm::StringRef Default);

} // namespace ptxforge

#endif
