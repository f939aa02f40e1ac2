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

Expected<std::string> findResource(StringRef Name) {
  std::string Program = sys::fs::getMainExecutable("ptxcc", nullptr);
  StringRef Prefix = sys::path::parent_path(sys::path::parent_path(Program));
  std::string Path = joinPath(Prefix, "share/ptxforge/" + Name);
  if (!sys::fs::exists(Path))
    return failure("cannot find " + printable(Path) +
                   help("ptxcc needs the folder share/ptxforge that was "
                        "installed with it; move the two together"));
  return Path;
}

} // namespace ptxforge
