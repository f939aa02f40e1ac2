// rustc never links, and every no_std crate is compiled as a library, which
// needs neither a panic handler nor an allocator.

#include "driver/rust/RustFrontend.h"
#include "driver/rust/RustOptions.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "target/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"

using namespace llvm;

namespace ptxforge {

/// Shows +ptxNN to `cfg`, as -Ctarget-feature would but for a warning that
/// cannot be turned off.
static std::vector<std::string> ptxFeatureFlags(const Job &J) {
  if (!StringRef(J.C.TargetFeatures).contains("ptx"))
    return {};
  std::vector<std::string> Flags = {"-Aexplicit_builtin_cfgs_in_flags"};
  for (PtxVersion Version : allPtxVersions())
    if (Version <= J.TheTarget.ptx())
      Flags.push_back("--cfg=target_feature=\"ptx" + utostr(Version.Number) +
                      "\"");
  return Flags;
}

std::vector<std::string> userFlags(const Job &J) {
  constexpr const char *DebugInfo[] = {"none", "line-tables-only", "full"};
  std::vector<std::string> Flags = {
      std::string("-Copt-level=") + levelLetter(J.C.Passes.Level),
      std::string("-Cdebuginfo=") + DebugInfo[static_cast<size_t>(J.Debug)]};
  // rustc's LLVM knows nothing of GPUs, so the linker does all the optimizing.
  append_values(Flags, "-Cno-prepopulate-passes", "-Cpasses=name-anon-globals");
  append_range(Flags, ptxFeatureFlags(J));
  append_range(Flags, J.ForRust.RustcArgs);
  if (J.IsForTypes)
    Flags.emplace_back("-Cdebuginfo=full");
  return Flags;
}

/// rustc and cargo escape nothing but spaces.
std::vector<std::string> readDepInfo(StringRef Path) {
  auto File = expectedToOptional(readFile(Path));
  if (!File)
    return {};
  StringRef Rule = (*File)->getBuffer().split('\n').first;
  std::vector<std::string> Paths;
  for (StringRef Word : split(Rule.split(": ").second, ' ')) {
    if (!Paths.empty() && Paths.back().ends_with('\\'))
      Paths.back().replace(Paths.back().size() - 1, 1, " " + Word.str());
    else if (!Word.empty())
      Paths.emplace_back(Word);
  }
  return Paths;
}

Error addModule(Compiled &Result, StringRef Name, StringRef Bitcode) {
  if (identify_magic(Bitcode) != file_magic::bitcode)
    return failure("cannot read what rustc made of " + printable(Name) +
                   ": it is not bitcode");
  Result.Modules.push_back(
      {.Path = Name.str(), .Contents = Bitcode.str(), .IsUnprepared = true});
  return Error::success();
}

} // namespace ptxforge
