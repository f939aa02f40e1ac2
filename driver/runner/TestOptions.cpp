#include "driver/runner/TestOptions.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include <getopt.h>

using namespace llvm;

namespace ptxforge {

const char TestHelp[] =
    R"(usage: ptxrun [options] tests.ptx [test options] [filter...]

Runs the tests whose names hold one of the filters, or all.

  --exact                 A filter is a whole name
  --skip=<filter>         Leave out the tests that match
  --ignored               Run only the ignored tests
  --include-ignored       Run the ignored tests too
  --exclude-should-panic  Leave out the tests that should panic
  --list                  List the tests, and run none
  --no-capture            Let the tests print as they run; also --nocapture
  --show-output           Show what the tests that passed have printed
  --format=pretty|terse   A line for each test, or a character; -q is terse
  --color=auto|always|never
  --test-threads=<n>      Run <n> at a time, up to half of ptxrun's --threads
)";

static Error takeTestOption(TestOptions &Options, int Which, StringRef Value) {
  auto Unless = [&](bool IsGood, const Twine &Name, const Twine &Wanted) {
    return IsGood ? Error::success()
                  : failure("bad value for --" + Name + ": expected " + Wanted +
                            ", not '" + printable(Value) + "'");
  };
  switch (Which) {
  case 'f':
    Options.Terse = Value == "terse";
    return Unless(Options.Terse || Value == "pretty", "format",
                  "pretty or terse");
  case 'c':
    Options.Color =
        Value == "auto" ? std::nullopt : std::optional(Value == "always");
    return Unless(is_contained({"auto", "always", "never"}, Value), "color",
                  "auto, always or never");
  case 'j':
    return Unless(to_integer(Value, Options.Threads, 10) && Options.Threads > 0,
                  "test-threads", "a number above 0");
  case 's':
    Options.Skipped.emplace_back(Value);
    break;
  default:
    Options.Exact |= Which == 'e';
    Options.OnlyIgnored |= Which == 'i';
    Options.AlsoIgnored |= Which == 'I';
    Options.ExcludeShouldPanic |= Which == 'x';
    Options.List |= Which == 'l';
    Options.Help |= Which == 'h';
    Options.Captures &= Which != 'n';
    Options.ShowOutput |= Which == 'o';
    Options.Terse |= Which == 'q';
  }
  return Error::success();
}

Expected<TestOptions> readTestOptions(ArrayRef<std::string> Words) {
  TestOptions Options;
  const char *NoCapture = std::getenv("RUST_TEST_NOCAPTURE");
  Options.Captures = !NoCapture || StringRef(NoCapture) == "0";
  if (const char *Threads = std::getenv("RUST_TEST_THREADS"))
    if (!to_integer(Threads, Options.Threads, 10) || Options.Threads == 0)
      return failure("RUST_TEST_THREADS is '" + printable(Threads) +
                     "', and should be a number above 0");
  if (Error E =
          scanOptions(Words, ":hqZ:",
                      {{"exact", no_argument, nullptr, 'e'},
                       {"skip", required_argument, nullptr, 's'},
                       {"ignored", no_argument, nullptr, 'i'},
                       {"include-ignored", no_argument, nullptr, 'I'},
                       {"exclude-should-panic", no_argument, nullptr, 'x'},
                       {"list", no_argument, nullptr, 'l'},
                       {"no-capture", no_argument, nullptr, 'n'},
                       {"nocapture", no_argument, nullptr, 'n'},
                       {"show-output", no_argument, nullptr, 'o'},
                       {"format", required_argument, nullptr, 'f'},
                       {"quiet", no_argument, nullptr, 'q'},
                       {"color", required_argument, nullptr, 'c'},
                       {"test-threads", required_argument, nullptr, 'j'},
                       {"test", no_argument, nullptr, 't'},
                       {"help", no_argument, nullptr, 'h'}},
                      [&](int Which, StringRef Value) {
                        return takeTestOption(Options, Which, Value);
                      })
              .moveInto(Options.Filters))
    return E;
  if (Options.OnlyIgnored && Options.AlsoIgnored)
    return failure("--ignored and --include-ignored exclude each other");
  return Options;
}

} // namespace ptxforge
