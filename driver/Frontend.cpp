#include "driver/Frontend.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptxforge {

bool Job::announce(const Twine &Step) const {
  if (DryRun)
    Diag.forward(Step.str() + "\n");
  else
    Diag.log(Step);
  return !DryRun;
}

char levelLetter(OptLevel Level) {
  return "0123sz"[static_cast<size_t>(Level)];
}

/// \p Name is within \p Folder, which lies beside bin.
static Expected<std::string> findInstalled(StringRef Folder, StringRef Name) {
  std::string Program = sys::fs::getMainExecutable("ptxcc", nullptr);
  StringRef Prefix = sys::path::parent_path(sys::path::parent_path(Program));
  std::string Path = joinPath(joinPath(Prefix, Folder), Name);
  if (!sys::fs::exists(Path))
    return failure("cannot find " + printable(Path) +
                   help("ptxcc needs the folder " + Folder +
                        " that was installed with it; move the two together"));
  return Path;
}

Expected<std::string> findResource(StringRef Name) {
  return findInstalled("share/ptxforge", Name);
}

Expected<std::string> findHostLibrary() {
  return findInstalled("lib", "libptxforge_host.so.1");
}

} // namespace ptxforge
