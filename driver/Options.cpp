#include "driver/Options.h"
#include "driver/NvccOptions.h"
#include "driver/ResponseFiles.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/StringTable.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace llvm::opt;

namespace ptxforge {

enum : uint8_t { LinkerOnly = 1 << 1, CompilerOnly = 1 << 2 };

#define OPTTABLE_STR_TABLE_CODE
#include "driver/Options.inc"
#undef OPTTABLE_STR_TABLE_CODE

#define OPTTABLE_PREFIXES_TABLE_CODE
#include "driver/Options.inc"
#undef OPTTABLE_PREFIXES_TABLE_CODE

static constexpr OptTable::Info Infos[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "driver/Options.inc"
#undef OPTION
};

static const OptTable &table() {
  struct Table : GenericOptTable {
    Table() : GenericOptTable(OptionStrTable, OptionPrefixesTable, Infos) {
      setDashDashParsing(true);
    }
  };
  static const Table TheTable;
  return TheTable;
}

static Visibility visibility(const Tool &T) {
  unsigned Own = T.IsCompiler ? CompilerOnly : LinkerOnly;
  return Visibility(DefaultVis | Own);
}

/// Rewrites the spellings of llvm-bitcode-linker that a table cannot hold.
static void normalize(SmallVectorImpl<const char *> &Argv, StringSaver &Saver) {
  for (size_t At = 0; At < Argv.size() && StringRef(Argv[At]) != "--"; ++At) {
    StringRef Word = Argv[At], Next = At + 1 < Argv.size() ? Argv[At + 1] : "";
    if (Word == "-O" && Next.size() == 1 &&
        StringRef("0123sz").contains(Next)) {
      Argv[At] = Saver.save("-O" + Next).data();
      Argv.erase(Argv.begin() + At + 1);
    } else if (Word.starts_with("-vv") && Word.substr(1).ltrim('v').empty()) {
      Argv[At] = "-v";
    } else if (Word.size() > 3 &&
               is_contained({"-o=", "-O=", "-L="}, Word.take_front(3))) {
      Argv[At] = Saver.save(Word.take_front(2) + Word.drop_front(3)).data();
    }
  }
}

InputArgList parseArgs(const Tool &T, ArrayRef<const char *> Argv,
                       StringSaver &Saver,
                       std::vector<std::string> &ResponseFiles,
                       Diagnostics &Diag) {
  auto Respelled = [&](ArrayRef<const char *> Given) {
    return T.IsCompiler ? respellNvccWords(Given, Saver) : to_vector(Given);
  };
  SmallVector<const char *> Words;
  if (!Diag.expect(expandResponseFiles(Respelled(Argv), Saver, ResponseFiles)
                       .moveInto(Words)))
    return {};
  Words = Respelled(Words);
  normalize(Words, Saver);
  unsigned MissingIndex = 0, MissingCount = 0;
  InputArgList Args =
      table().ParseArgs(Words, MissingIndex, MissingCount, visibility(T));
  if (MissingCount)
    Diag.error(printable(Args.getArgString(MissingIndex)) + " needs a value");
  for (const Arg *A : Args.filtered(OPT_UNKNOWN)) {
    // They are for the host's compiler.
    if (Args.hasArg(OPT_forward_unknown))
      break;
    std::string Given = A->getAsString(Args), Nearest;
    bool IsNear = table().findNearest(Given, Nearest, visibility(T), 4, 2) <= 2;
    Diag.error("unknown option '" + printable(Given) + "'" +
               (IsNear ? "; did you mean '" + printable(Nearest) + "'?" : ""));
  }
  if (!T.IsCompiler || !Diag.ok())
    return Args;
  return table().ParseArgs(translateNvccOptions(Args, Saver, Diag),
                           MissingIndex, MissingCount, visibility(T));
}

void printHelp(const Tool &T, raw_ostream &OS) {
  std::string Usage = T.Name.str() + " [options] file... -o output";
  table().printHelp(OS, Usage.c_str(), T.Summary.data(), /*ShowHidden=*/false,
                    /*ShowAllAliases=*/false, visibility(T));
  OS << "@file reads more arguments from a file.\n";
  if (T.IsCompiler)
    OS << "nvcc's everyday options work too: see cuda.md in the manual.\n";
}

} // namespace ptxforge
