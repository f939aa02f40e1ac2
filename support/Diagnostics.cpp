#include "support/Diagnostics.h"
#include "support/Progress.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace ptxforge {

static void print(raw_ostream &OS, StringRef Program, raw_ostream::Colors Color,
                  StringRef Kind, const Twine &Message) {
  Progress::Pause Quiet;
  OS << Program << ": ";
  OS.changeColor(Color, /*Bold=*/true) << Kind << ": ";
  OS.resetColor() << Message.str() + "\n";
}

void Diagnostics::error(const Twine &Message) {
  ++Errors;
  if (ErrorLimit == 0 || Errors <= ErrorLimit)
    print(OS, Program, raw_ostream::RED, "error", Message);
  else if (Errors == ErrorLimit + 1)
    print(OS, Program, raw_ostream::RED, "error",
          "too many errors; --error-limit=0 shows them all");
}

bool Diagnostics::expect(Error E) {
  if (!E)
    return true;
  handleAllErrors(std::move(E),
                  [&](const ErrorInfoBase &Info) { error(Info.message()); });
  return false;
}

void Diagnostics::warn(const Twine &Message) {
  if (FatalWarnings)
    error(Message);
  else
    print(OS, Program, raw_ostream::MAGENTA, "warning", Message);
}

void Diagnostics::log(const Twine &Message) {
  if (Verbose)
    forward(Program + ": " + Message.str() + "\n");
}

void Diagnostics::forward(StringRef Text) {
  Progress::Pause Quiet;
  OS << Text;
}

std::string note(const Twine &Text) { return ("\n>>> " + Text).str(); }

std::string help(const Twine &Text) { return note("help: " + Text); }

Error failure(const Twine &Message) { return createStringError(Message); }

std::string printable(StringRef Text) {
  std::string Result;
  while (!Text.empty()) {
    UTF8 C = Text.front();
    size_t Size =
        C < 0x80 ? 1
                 : getUTF8SequenceSize(Text.bytes_begin(), Text.bytes_end());
    if (C < 0x20 || C == 0x7f || Size == 0)
      Result += "\\x" + utohexstr(C, /*LowerCase=*/true, /*Width=*/2);
    else
      Result += Text.take_front(Size);
    Text = Text.drop_front(std::max<size_t>(Size, 1));
  }
  return Result;
}

} // namespace ptxforge
