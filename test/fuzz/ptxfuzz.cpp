// libFuzzer targets for the parsers of this project. --parser=NAME picks one.
// Beside not crashing, each must keep the promises that its callers rely on.

#include "driver/ResponseFiles.h"
#include "linker/parts/MergePtx.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "target/PtxParts.h"
#include "target/PtxText.h"
#include "target/Target.h"
#include "target/toolkit/Assemble.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace ptxforge;

static void expect(bool Holds, const char *Promise) {
  if (!Holds)
    reportFatalInternalError(Promise);
}

static bool isOneLineOfText(StringRef Text) {
  return json::isUTF8(Text) &&
         none_of(Text, [](unsigned char C) { return C < ' '; });
}

static bool isWithin(StringRef Part, StringRef Whole) {
  return Part.empty() ||
         (Part.begin() >= Whole.begin() && Part.end() <= Whole.end());
}

static void fuzzResponseFile(StringRef Text) {
  std::string Quoted = quoteForResponseFile(Text) + "\n";
  StringRef Rest = Quoted;
  expect(takeResponseWord(Rest) == Text && !takeResponseWord(Rest),
         "a quoted word comes back whole");
  for (size_t Left = Text.size(); takeResponseWord(Text); Left = Text.size())
    expect(Text.size() < Left, "each word takes up some text");
}

static void fuzzPtx(StringRef Text) {
  StringRef Rest = Text;
  for (const PtxItem &Item : splitPtx(Text)) {
    expect(!Item.Text.empty() && isWithin(Item.Text, Rest),
           "items follow each other");
    expect(isWithin(Item.Name, Item.Text), "an item holds its name");
    Rest = Text.substr(Item.Text.end() - Text.begin());
    for (StringRef Mnemonic : mnemonics(Item))
      expect(isWithin(Mnemonic, Item.Text), "an item holds its instructions");
    for (const PtxParam &Param : kernelParams(Item, defaultGpu()))
      expect(Param.Alignment != 0, "a parameter has an alignment");
  }
  std::vector<std::string> Order;
  for (const PtxItem &Item : splitPtx(Text))
    if (Item.TheKind == PtxItem::Kind::Function)
      Order.emplace_back(Item.Name);
  std::string Merged = mergePtx({Text.str(), Text.str()}, {}, Order);
  for (const PtxItem &Item : splitPtx(Text))
    expect(Item.TheKind != PtxItem::Kind::Function ||
               StringRef(Merged).contains(Item.Name),
           "merging loses no function");
  std::string Parts = join(cutPtx(Text, 16), "");
  for (StringRef Name : Order)
    expect(Parts.empty() || StringRef(Parts).contains(Name),
           "cutting loses no function");
}

static void fuzzName(StringRef Text) {
  expect(isOneLineOfText(printable(Text)), "a path stays text");
  // A longer name can make LLVM's demanglers print gigabytes.
  expect(isOneLineOfText(displayName(Text.take_front(120))),
         "a symbol stays text");
}

/// The text is a GPU, a PTX version and features, with a space between.
static void fuzzTarget(StringRef Text) {
  auto [Name, Rest] = Text.split(' ');
  auto [Limit, Features] = Rest.split(' ');
  std::string Messages;
  raw_string_ostream OS(Messages);
  Diagnostics Diag("ptxfuzz", OS);
  if (Diag.expect(parseGpu(Name).takeError())) {
    const Gpu &G = cantFail(parseGpu(Name));
    ptxforge::Target T(G, PtxVersion::parse(Limit), Diag);
    T.addFeatures(Features, "the fuzzer");
    expect(G.isSupported() && is_contained(allPtxVersions(), T.ptx()),
           "the target is one that LLVM knows");
    expect(!Diag.ok() || T.ptx() >= G.OldestPtx, "the version fits the GPU");
  }
  for (StringRef Line : split(StringRef(Messages).rtrim('\n'), '\n'))
    expect(isOneLineOfText(Line) &&
               (Line.empty() || Line.starts_with("ptxfuzz: ") ||
                Line.starts_with(">>> ")),
           "a message keeps its form");
}

static void fuzzPtxasLog(StringRef Text) {
  for (const auto &Entry : parseUsage(Text))
    expect(Text.contains(Entry.first()), "a kernel is one that the log names");
}

static void (*Parser)(StringRef);

extern "C" int LLVMFuzzerInitialize(int *Argc, char ***Argv) {
  for (StringRef Arg : ArrayRef(*Argv, *Argc))
    Parser = StringSwitch<void (*)(StringRef)>(Arg)
                 .Case("--parser=response-file", fuzzResponseFile)
                 .Case("--parser=ptx", fuzzPtx)
                 .Case("--parser=name", fuzzName)
                 .Case("--parser=target", fuzzTarget)
                 .Case("--parser=ptxas-log", fuzzPtxasLog)
                 .Default(Parser);
  if (!Parser)
    reportFatalUsageError(
        "pass --parser=response-file, ptx, name, target or ptxas-log");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  Parser(toStringRef(ArrayRef(Data, Size)));
  return 0;
}
