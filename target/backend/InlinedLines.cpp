// Nearly all of Rust is inlined from its library, so the innermost line of a
// load is in some `mod.rs`. The tools find the user's line by way of the calls,
// which are written as nvcc writes them, from the outside in:
//
//   .loc 1 9 3
//   .loc 2 5 3, function_name $L__info_string0, inlined_at 1 9 3

#include "target/backend/InlinedLines.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptxforge {

/// No file is so long.
static constexpr unsigned FirstHiddenLine = 1U << 30;

void InlinedLines::hide(Module &M) {
  // Debug sections say it already.
  if (!all_of(M.debug_compile_units(),
              std::mem_fn(&DICompileUnit::isDebugDirectivesOnly)))
    return;
  DenseMap<const DILocation *, DILocation *> Hidden;
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      DILocation *At = I.getDebugLoc();
      if (!At || !At->getInlinedAt() || !F.getSubprogram())
        continue;
      // What the optimizer has merged has no line, but its call may.
      while (!At->getLine() && At->getInlinedAt())
        At = At->getInlinedAt();
      if (!At->getInlinedAt()) {
        I.setDebugLoc(At);
        continue;
      }
      DILocation *&StandIn = Hidden[At];
      if (!StandIn) {
        StandIn =
            DILocation::get(M.getContext(), FirstHiddenLine + Places.size(), 0,
                            F.getSubprogram());
        Places.push_back(At);
      }
      I.setDebugLoc(StandIn);
    }
}

namespace {
class LineWriter {
public:
  LineWriter(StringRef Ptx, raw_ostream &OS);

  /// Writes \p At, after those of its calls that ptxas would not find.
  void write(const DILocation &At);
  /// Takes note of a `.loc` that is written as it is.
  void pass(StringRef Numbers) { Latest.erase(Numbers); }
  void startFunction() { Latest.clear(); }
  void writeTables();

private:
  std::string numbersOf(const DILocation &At);

  raw_ostream &OS;
  /// By the path, in quotes.
  StringMap<size_t> Files;
  DenseMap<const DIFile *, size_t> FileNumbers;
  size_t LastFile = 0;
  std::string NewFiles;
  MapVector<StringRef, size_t> Names;
  /// ptxas knows a call by its file, line and column alone.
  StringMap<const DILocation *> Latest;
};
} // namespace

LineWriter::LineWriter(StringRef Ptx, raw_ostream &OS) : OS(OS) {
  // Two numbers may have one path.
  for (StringRef Entry : drop_begin(split(Ptx, "\n\t.file\t"))) {
    auto [Digits, Path] = Entry.split('\n').first.split(' ');
    size_t Number = 0;
    to_integer(Digits, Number);
    Files.try_emplace(Path, Number);
    LastFile = std::max(LastFile, Number);
  }
}

std::string LineWriter::numbersOf(const DILocation &At) {
  size_t &Number = FileNumbers[At.getFile()];
  if (!Number) {
    SmallString<128> Path;
    if (!sys::path::is_absolute(At.getFilename()))
      Path = At.getDirectory();
    sys::path::append(Path, At.getFilename());
    std::string Quoted = "\"";
    raw_string_ostream(Quoted).write_escaped(Path) << '"';
    auto [Entry, IsNew] = Files.try_emplace(Quoted, LastFile + 1);
    LastFile += IsNew;
    Number = Entry->second;
    if (IsNew)
      NewFiles += "\t.file\t" + utostr(Number) + " " + Quoted + "\n";
  }
  return join_items(' ', utostr(Number), utostr(At.getLine()),
                    utostr(At.getColumn()));
}

void LineWriter::write(const DILocation &At) {
  SmallVector<const DILocation *> Chain = {&At};
  while (const DILocation *Call = Chain.back()->getInlinedAt()) {
    if (Latest.lookup(numbersOf(*Call)) == Call)
      break;
    Chain.push_back(Call);
  }
  for (const DILocation *Step : reverse(Chain)) {
    std::string Numbers = numbersOf(*Step);
    Latest[Numbers] = Step;
    OS << "\t.loc\t" << Numbers;
    if (const DILocation *Call = Step->getInlinedAt()) {
      const DISubprogram &Callee = *Step->getScope()->getSubprogram();
      StringRef Name = Callee.getLinkageName().empty()
                           ? Callee.getName()
                           : Callee.getLinkageName();
      OS << ", function_name $L__info_string"
         << Names.try_emplace(Name, Names.size()).first->second
         << ", inlined_at " << numbersOf(*Call);
    }
    OS << '\n';
  }
}

void LineWriter::writeTables() {
  OS << NewFiles;
  if (Names.empty())
    return;
  OS << "\t.section\t.debug_str\n\t{\n";
  for (auto [Name, Number] : Names) {
    OS << "$L__info_string" << Number << ":\n.b8 ";
    for (unsigned Byte : Name.bytes())
      OS << Byte << ',';
    OS << "0\n";
  }
  OS << "\t}\n";
}

std::string InlinedLines::reveal(StringRef Ptx) const {
  if (Places.empty())
    return Ptx.str();
  std::string Result;
  raw_string_ostream OS(Result);
  LineWriter Writer(Ptx, OS);
  for (StringRef Line : split(Ptx.rtrim('\n'), '\n')) {
    if (StringRef Numbers = Line; Numbers.consume_front("\t.loc\t")) {
      unsigned Row = 0;
      to_integer(Numbers.split(' ').second.split(' ').first, Row);
      if (Row >= FirstHiddenLine && Row - FirstHiddenLine < Places.size()) {
        Writer.write(*Places[Row - FirstHiddenLine]);
        continue;
      }
      Writer.pass(Numbers);
    } else if (Line == "{") {
      Writer.startFunction();
    }
    OS << Line << '\n';
  }
  Writer.writeTables();
  return Result;
}

} // namespace ptxforge
