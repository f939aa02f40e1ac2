#include "driver/runner/RunOptions.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include <getopt.h>

using namespace llvm;

namespace ptxforge {

static constexpr const char *RunHelp =
    R"(ptxrun runs a Rust program, or its tests, on an NVIDIA GPU

usage: ptxrun [options] module [argument...]

The module is PTX, a cubin or a fatbin, which ptxcc made of a `fn main` or with
--test. For the arguments that tests take, pass --help after it.

  --device=<n>         Use GPU <n> (default: 0)
  --stack=<size>       Each thread's stack, up to 512K (default: 64K, or less on
                       a small GPU)
  --heap=<size>        The heap, such as 4G (default: 1G, or less on a small GPU)
  --threads=<n>        Let the program spawn <n> threads, up to 1024 (default: 128)
  --timeout=<seconds>  Stop a program, or a test, after this time; 0 for never
                       (default: never for a program, 60 for a test)
  -v, --verbose        Show the GPU, the sizes, and how long each step takes
  -h, --help           Print this
  -V, --version        Print the version

PTXRUN_OPTIONS holds options that come before these.
)";

static constexpr StringLiteral SizeUnits = "KMG";
static constexpr unsigned MostThreads = 1024;

std::string formatSize(uint64_t Bytes) {
  std::string Unit;
  for (char Letter : SizeUnits)
    if (Bytes >= 1024 && Bytes % 1024 == 0) {
      Bytes /= 1024;
      Unit = Letter;
    }
  return utostr(Bytes) + Unit;
}

static std::optional<uint64_t> parseSize(StringRef Text, uint64_t Most) {
  uint64_t Number = 0;
  if (Text.consumeInteger(10, Number))
    return std::nullopt;
  unsigned Shift = 0;
  if (size_t Unit = SizeUnits.find_insensitive(Text.take_front());
      !Text.empty() && Unit != StringRef::npos) {
    Shift = 10 * (Unit + 1);
    Text = Text.drop_front();
    Text.consume_front("i");
  }
  Text.consume_front_insensitive("b");
  if (!Text.empty() || Number == 0 || Number > Most >> Shift)
    return std::nullopt;
  return Number << Shift;
}

Expected<std::vector<std::string>>
scanOptions(std::vector<std::string> Words, const std::string &Short,
            std::vector<option> Long,
            function_ref<Error(int, StringRef)> Take) {
  std::string Name = "ptxrun";
  std::vector<char *> Argv = {Name.data()};
  for (std::string &Word : Words)
    Argv.push_back(Word.data());
  Long.emplace_back();
  optind = opterr = 0;
  while (true) {
    int Found = getopt_long(static_cast<int>(Argv.size()), Argv.data(),
                            Short.c_str(), Long.data(), nullptr);
    if (Found == -1)
      return std::vector<std::string>(Argv.begin() + optind, Argv.end());
    StringRef Last = Argv[optind - 1];
    if (Found == ':')
      return failure(printable(Last) + " needs a value");
    if (Found == '?')
      return failure("unknown option '" +
                     printable(optopt && !Last.starts_with("--")
                                   ? std::string{'-', static_cast<char>(optopt)}
                                   : Last.str()) +
                     "'");
    if (Error E = Take(Found, optarg))
      return E;
  }
}

static Error takeRunOption(RunOptions &Options, int Which, StringRef Value) {
  auto Unless = [&](bool IsGood, const Twine &Name, const Twine &Wanted) {
    return IsGood ? Error::success()
                  : failure("bad value for --" + Name + ": expected " + Wanted +
                            ", not '" + printable(Value) + "'");
  };
  switch (Which) {
  case 'd':
    return Unless(to_integer(Value, Options.Device, 10), "device", "a number");
  case 's':
    Options.Stack = parseSize(Value, 512 << 10);
    return Unless(Options.Stack.has_value(), "stack", "a size of at most 512K");
  case 'H':
    Options.Heap = parseSize(Value, UINT64_MAX / 2);
    return Unless(Options.Heap.has_value(), "heap", "a size, such as 512M");
  case 'j':
    return Unless(to_integer(Value, Options.Threads, 10) &&
                      Options.Threads > 0 && Options.Threads <= MostThreads,
                  "threads", "a number from 1 to " + Twine(MostThreads));
  case 't': {
    double Count = 0;
    bool IsGood = to_float(Value, Count) && Count >= 0 && !Value.empty();
    Options.Timeout = Seconds(Count);
    return Unless(IsGood, "timeout", "a number of seconds");
  }
  case 'v':
    Options.Verbose = true;
    return Error::success();
  default:
    Options.Answer =
        Which == 'h' ? RunHelp : "ptxrun " PTXFORGE_VERSION " (ptxforge)\n";
    return Error::success();
  }
}

Expected<RunOptions> readRunOptions(ArrayRef<char *> Argv) {
  SmallVector<StringRef> Preset;
  SplitString(std::getenv("PTXRUN_OPTIONS"), Preset);
  std::vector<std::string> Words(Preset.begin(), Preset.end());
  append_range(Words, Argv.drop_front());
  RunOptions Options;
  if (Error E = scanOptions(Words, "+:hvV",
                            {{"device", required_argument, nullptr, 'd'},
                             {"stack", required_argument, nullptr, 's'},
                             {"heap", required_argument, nullptr, 'H'},
                             {"threads", required_argument, nullptr, 'j'},
                             {"timeout", required_argument, nullptr, 't'},
                             {"verbose", no_argument, nullptr, 'v'},
                             {"help", no_argument, nullptr, 'h'},
                             {"version", no_argument, nullptr, 'V'}},
                            [&](int Which, StringRef Value) {
                              return takeRunOption(Options, Which, Value);
                            })
                    .moveInto(Options.Arguments))
    return E;
  if (Options.Answer.empty() && Options.Arguments.empty())
    return failure("no module to run" + help("ptxrun --help shows the usage"));
  return Options;
}

} // namespace ptxforge
