// The module lists its tests when it is run with no argument, and runs one when
// it is given an index: see runtime/device/rust/std/test.rs. The wording here
// is that of Rust's harness, since people and tools know it.

#include "driver/runner/RunTests.h"
#include "driver/runner/Fields.h"
#include "driver/runner/TestOptions.h"
#include "driver/runner/Together.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {
namespace {

struct Test {
  size_t Index;
  std::string Name;
  bool IsIgnored, ShouldPanic, IsBenchmark;
  std::string WhyIgnored, ExpectedText;
  /// "src/lib.rs:7:4"
  std::string Place;
};

struct Verdict {
  std::string Name, Output;
};

class Report {
public:
  Report(const TestOptions &Options, size_t Count);

  void start(const Test &T);
  void ignore(const Test &T);
  void add(const Test &T, bool HasPassed, std::string Output);
  /// Returns whether all passed.
  bool finish(size_t FilteredOut);

private:
  void mark(StringRef Word, char Letter, raw_ostream::Colors Color);
  void inColor(StringRef Word, raw_ostream::Colors Color);
  void section(StringRef Title, ArrayRef<Verdict> Verdicts);

  const TestOptions &Options;
  size_t Count, Ignored = 0;
  std::vector<Verdict> Passed, Failed;
  std::chrono::steady_clock::time_point Began =
      std::chrono::steady_clock::now();
};

/// Runs tests, and tells a report of each.
struct Runner {
  /// Returns whether it has passed. With a \p Charge, it fails in any case.
  Expected<bool> alone(const Test &T, StringRef Charge = "");
  Error together(std::vector<size_t> Waiting);
  /// Finds the test that has ended \p C. Those not tried go back to \p Waiting.
  Error blame(Crowd C, std::vector<size_t> &Waiting);

  Worker &W;
  const std::string &Module;
  /// By their indices.
  ArrayRef<Test> All;
  const TestOptions &Options;
  Seconds Timeout;
  Report R;
};

} // namespace

static constexpr Seconds DefaultTestTimeout(60);
static constexpr int TestsFailedStatus = 101;

static std::string counted(size_t Count, StringRef Noun) {
  return utostr(Count) + " " + Noun.str() + (Count == 1 ? "" : "s");
}

Report::Report(const TestOptions &Options, size_t Count)
    : Options(Options), Count(Count) {
  outs().enable_colors(Options.Color.value_or(outs().has_colors()));
  outs() << "\nrunning " << counted(Count, "test") << "\n";
}

void Report::inColor(StringRef Word, raw_ostream::Colors Color) {
  outs().changeColor(Color) << Word;
  outs().resetColor();
}

void Report::start(const Test &T) {
  if (!Options.Terse)
    outs() << "test " << T.Name
           << (T.ShouldPanic && !T.IsIgnored ? " - should panic" : "")
           << " ... ";
}

void Report::mark(StringRef Word, char Letter, raw_ostream::Colors Color) {
  constexpr size_t LettersInLine = 87;
  inColor(Options.Terse ? StringRef(&Letter, 1) : Word, Color);
  size_t Done = Passed.size() + Failed.size() + Ignored;
  if (!Options.Terse)
    outs() << "\n";
  else if (Done % LettersInLine == 0)
    outs() << " " << Done << "/" << Count << "\n";
}

void Report::ignore(const Test &T) {
  ++Ignored;
  mark(T.WhyIgnored.empty() ? "ignored" : "ignored, " + T.WhyIgnored, 'i',
       raw_ostream::YELLOW);
}

void Report::add(const Test &T, bool HasPassed, std::string Output) {
  if (HasPassed) {
    Passed.push_back({T.Name, Options.ShowOutput ? std::move(Output) : ""});
    mark("ok", '.', raw_ostream::GREEN);
  } else {
    Failed.push_back({T.Name, std::move(Output)});
    mark("FAILED", 'F', raw_ostream::RED);
  }
}

void Report::section(StringRef Title, ArrayRef<Verdict> Verdicts) {
  outs() << "\n" << Title << ":\n";
  StringRef Gap = "\n";
  for (const Verdict &V : Verdicts)
    if (!V.Output.empty())
      outs() << std::exchange(Gap, "") << "---- " << V.Name << " stdout ----\n"
             << V.Output << "\n";
  outs() << "\n" << Title << ":\n";
  for (const Verdict &V : Verdicts)
    outs() << "    " << V.Name << "\n";
}

bool Report::finish(size_t FilteredOut) {
  if (Options.ShowOutput)
    section("successes", Passed);
  if (!Failed.empty())
    section("failures", Failed);
  outs() << "\ntest result: ";
  inColor(Failed.empty() ? "ok" : "FAILED",
          Failed.empty() ? raw_ostream::GREEN : raw_ostream::RED);
  outs() << formatv(". {0} passed; {1} failed; {2} ignored; 0 measured; {3} "
                    "filtered out; finished in {4:f2}s\n\n",
                    Passed.size(), Failed.size(), Ignored, FilteredOut,
                    Seconds(std::chrono::steady_clock::now() - Began).count());
  return Failed.empty();
}

static Expected<std::vector<Test>> listTests(Worker &W, StringRef Module) {
  constexpr size_t FieldsInTest = 6;
  std::string Listing;
  Expected<Finish> F = W.run({Module.str()}, DefaultTestTimeout, &Listing);
  if (!F)
    return F.takeError();
  std::string Task = "cannot list the tests of " + printable(Module);
  if (F->Status != 0)
    return failure(Task + ": " + (F->HasPanicked ? F->Panic : F->Trouble));
  std::optional<Fields> All = splitFields(Listing);
  std::vector<Test> Tests;
  for (ArrayRef<std::string> Rest = All ? ArrayRef(*All)
                                        : ArrayRef<std::string>();
       Rest.size() >= FieldsInTest && Rest[1].size() == 3 &&
       Rest[5].size() == 8;
       Rest = Rest.drop_front(FieldsInTest))
    Tests.push_back({Tests.size(), Rest[0], Rest[1][0] != 0, Rest[1][1] != 0,
                     Rest[1][2] != 0, Rest[2], Rest[3],
                     formatv("{0}:{1}:{2}", Rest[4],
                             support::endian::read32le(Rest[5].data()),
                             support::endian::read32le(&Rest[5][4]))});
  if (!All || All->size() != Tests.size() * FieldsInTest)
    return failure(Task + help("build it with this release of ptxforge"));
  return Tests;
}

static bool isChosen(const Test &T, const TestOptions &Options) {
  auto Matches = [&](const std::string &Filter) {
    return Options.Exact ? T.Name == Filter
                         : StringRef(T.Name).contains(Filter);
  };
  return (Options.Filters.empty() || any_of(Options.Filters, Matches)) &&
         none_of(Options.Skipped, Matches) &&
         (T.IsIgnored || !Options.OnlyIgnored) &&
         !(T.ShouldPanic && Options.ExcludeShouldPanic);
}

static void printList(ArrayRef<Test> Tests, const TestOptions &Options) {
  for (const Test &T : Tests)
    outs() << T.Name << (T.IsBenchmark ? ": benchmark\n" : ": test\n");
  size_t Benchmarks = count_if(Tests, std::mem_fn(&Test::IsBenchmark));
  if (!Options.Terse)
    outs() << (Tests.empty() ? "" : "\n")
           << counted(Tests.size() - Benchmarks, "test") << ", "
           << counted(Benchmarks, "benchmark") << "\n";
}

/// None if \p T has passed. Otherwise what to add to its own output.
static std::optional<std::string> objection(const Test &T, const Finish &F) {
  if (!F.Trouble.empty())
    return "error: " + F.Trouble + "\n";
  if (F.HasPanicked && !T.ShouldPanic)
    return "";
  if (F.HasPanicked && !StringRef(F.Panic).contains(T.ExpectedText))
    return "note: panic did not contain expected string\n      panic message: "
           "\"" +
           printable(F.Panic) + "\"\n expected substring: \"" +
           printable(T.ExpectedText) + "\"\n";
  if (F.HasPanicked)
    return std::nullopt;
  if (F.Status != 0)
    return F.Status == TestsFailedStatus
               ? ""
               : "note: the test exited with status " + itostr(F.Status) + "\n";
  if (T.ShouldPanic)
    return "note: test did not panic as expected at " + T.Place + "\n";
  return std::nullopt;
}

Expected<bool> Runner::alone(const Test &T, StringRef Charge) {
  R.start(T);
  std::string Output;
  Expected<Finish> F = W.run({Module, utostr(T.Index)}, Timeout,
                             Options.Captures ? &Output : nullptr);
  if (!F)
    return F.takeError();
  std::optional<std::string> Objection = objection(T, *F);
  if (!Objection && !Charge.empty())
    Objection = Charge;
  R.add(T, !Objection, Output + Objection.value_or(""));
  return !Objection;
}

Error Runner::blame(Crowd C, std::vector<size_t> &Waiting) {
  // A panic names its thread.
  auto Named = find_if(C.Running, [&](size_t Index) {
    return StringRef(C.Output).contains("'" + All[Index].Name + "'");
  });
  if (Named != C.Running.end())
    std::iter_swap(C.Running.begin(), Named);
  std::string Charge = "note: each of these passes alone, but one of them "
                       "failed while they ran together:\n";
  for (size_t Index : C.Running)
    Charge += "    " + All[Index].Name + "\n";
  Charge += C.Output;
  ArrayRef<size_t> Suspects = C.Running;
  for (bool HasPassed = true; HasPassed && !Suspects.empty();) {
    const Test &T = All[Suspects.consume_front()];
    if (Error E = alone(T, Suspects.empty() ? Charge : "").moveInto(HasPassed))
      return E;
  }
  Waiting.insert(Waiting.begin(), Suspects.begin(), Suspects.end());
  return Error::success();
}

Error Runner::together(std::vector<size_t> Waiting) {
  auto Add = [&](size_t Index, const Finish &F) {
    std::optional<std::string> Objection = objection(All[Index], F);
    R.start(All[Index]);
    R.add(All[Index], !Objection, Objection.value_or(""));
  };
  while (!Waiting.empty()) {
    Expected<Crowd> C =
        runTogether(W, Module, Waiting, Options.Threads, Timeout,
                    [&](size_t Index) { Add(Index, {}); });
    if (!C)
      return C.takeError();
    // Only alone can a test's output be told from the others'. Any but the
    // first may have failed over what that left behind.
    std::string Charge =
        "note: this passes alone, but failed beside other tests:\n" + C->Output;
    for (size_t Index : C->Failed)
      if (Error E = alone(All[Index], std::exchange(Charge, "")).takeError())
        return E;
    if (C->IsOverdue) {
      for (size_t Index : C->Running)
        Add(Index, Finish::timedOut(Timeout));
    } else if (Error E = blame(std::move(*C), Waiting)) {
      return E;
    }
  }
  return Error::success();
}

Expected<int> runTests(Worker &W, const RunOptions &ForRun) {
  const std::string &Module = ForRun.Arguments.front();
  TestOptions Options;
  if (Error E = readTestOptions(ArrayRef(ForRun.Arguments).drop_front())
                    .moveInto(Options))
    return E;
  if (Options.Help) {
    outs() << TestHelp;
    return 0;
  }
  std::vector<Test> All;
  if (Error E = listTests(W, Module).moveInto(All))
    return E;
  std::vector<Test> Tests = All;
  size_t FilteredOut = std::erase_if(
      Tests, [&](const Test &T) { return !isChosen(T, Options); });
  std::ranges::sort(Tests, {}, &Test::Name);
  if (Options.List) {
    printList(Tests, Options);
    return 0;
  }

  Runner Run{W,
             Module,
             All,
             Options,
             ForRun.Timeout.value_or(DefaultTestTimeout),
             Report(Options, Tests.size())};
  // What tests print side by side cannot be told apart.
  bool MayCrowd =
      Options.Threads > 1 && Options.Captures && !Options.ShowOutput;
  std::vector<size_t> Crowded;
  for (Test &T : Tests) {
    T.IsIgnored &= !Options.OnlyIgnored && !Options.AlsoIgnored;
    if (T.IsIgnored) {
      Run.R.start(T);
      Run.R.ignore(T);
    } else if (MayCrowd && !T.ShouldPanic) {
      Crowded.push_back(T.Index);
    } else if (Error E = Run.alone(T).takeError()) {
      return E;
    }
  }
  if (Error E = Run.together(std::move(Crowded)))
    return E;
  return Run.R.finish(FilteredOut) ? 0 : TestsFailedStatus;
}

} // namespace ptxforge
