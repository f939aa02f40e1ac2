#include "driver/Languages.h"
#include "linker/input/ReadModule.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptxforge {

StringRef clangName(Language L) {
  constexpr StringLiteral Names[] = {"", "cuda", "c", "c++", "", ""};
  return Names[static_cast<size_t>(L)];
}

static std::optional<Language> languageNamed(StringRef Name) {
  return StringSwitch<std::optional<Language>>(Name.lower())
      .Cases({"cu", "cuda"}, Language::Cuda)
      .Case("c", Language::C)
      .Case("c++", Language::Cxx)
      .Case("rust", Language::Rust)
      .Case("none", Language::None)
      .Default(std::nullopt);
}

static Language languageOfSuffix(StringRef Suffix) {
  return StringSwitch<Language>(Suffix.lower())
      .Case(".cu", Language::Cuda)
      .Case(".c", Language::C)
      .Cases({".cpp", ".cc", ".cxx", ".c++"}, Language::Cxx)
      .Case(".rs", Language::Rust)
      .Case(".toml", Language::Cargo)
      .Default(Language::None);
}

static Error refuseSuffix(StringRef Path) {
  StringRef Suffix = sys::path::extension(Path);
  if (is_contained({".h", ".cuh", ".hh", ".hpp", ".hxx"}, Suffix.lower()))
    return failure(printable(Path) + ": a " + Suffix + " file is a header" +
                   help("include it in a source, or compile it with -x cu"));
  return failure(printable(Path) + ": the suffix " + printable(Suffix) +
                 " names no language, and the file is not LLVM IR" +
                 help("sources end in .rs, .cu, .c, .cpp, .cc or .cxx; -x "
                      "names the language of any other"));
}

static Expected<Language> languageOf(const Input &In, Language Chosen,
                                     const Config &C) {
  if (In.IsLibrary) {
    if (Error E = findInput(In, C).takeError())
      return E;
    return Language::None;
  }
  StringRef Suffix = sys::path::extension(In.Path);
  Language L = Chosen == Language::None ? languageOfSuffix(Suffix) : Chosen;
  if (In.Path == "-" ||
      sys::fs::get_file_type(In.Path) == sys::fs::file_type::fifo_file) {
    if (L == Language::None)
      return L;
    return failure("cannot compile " + printable(In.Path) +
                   ", which can be read only once" + help("save it in a file"));
  }
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(In.Path);
  if (!File)
    return File.takeError();
  if (Chosen == Language::None && Suffix == ".C")
    return failure(printable(In.Path) +
                   ": the suffix .C may stand for C or for C++" +
                   help("put -x c or -x c++ before it"));
  if (L == Language::None && isForeignText({In.Path, (*File)->getBuffer()}))
    return refuseSuffix(In.Path);
  return L;
}

std::vector<Language> readLanguages(const opt::ArgList &Args, const Config &C,
                                    Diagnostics &Diag) {
  std::vector<Language> Languages;
  Language Chosen = Language::None;
  for (const opt::Arg *A : Args.filtered(OPT_INPUT, OPT_l, OPT_x)) {
    if (!A->getOption().matches(OPT_x)) {
      const Input &In = C.Programs.front().Inputs[Languages.size()];
      Diag.expect(languageOf(In, Chosen, C).moveInto(Languages.emplace_back()));
    } else if (std::optional<Language> Named = languageNamed(A->getValue())) {
      Chosen = *Named;
    } else {
      Diag.error("bad value in '" + printable(A->getAsString(Args)) +
                 "': expected cu, cuda, c, c++, rust or none");
      return {};
    }
  }
  if (const opt::Arg *Last = Args.getLastArgNoClaim(OPT_INPUT, OPT_x);
      Last && Last->getOption().matches(OPT_x) && Chosen != Language::None)
    Diag.warn("'" + printable(Last->getAsString(Args)) +
              "' has no effect after the last file");
  return Languages;
}

} // namespace ptxforge
