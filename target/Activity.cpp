#include "target/Activity.h"
#include "target/Diagnostics.h"
#include "llvm/ADT/SmallString.h"
#include <csignal>

using namespace llvm;

namespace ptxforge {

void printActivity(raw_ostream &OS) {
  const auto *Entry =
      static_cast<const PrettyStackTraceEntry *>(SavePrettyStackState());
  for (; Entry; Entry = Entry->getNextEntry()) {
    SmallString<8192> Buffer;
    raw_svector_ostream Line(Buffer);
    Entry->print(Line);
    // LLVM's pass managers say: Running pass 'NAME' on function '@NAME'
    StringRef Text = Buffer.str().rtrim();
    StringRef Function = Text.split(" on function ").second;
    if (!Function.empty()) {
      OS << Activity::Compiling << Function.trim("'\"@");
      return;
    }
    if (!Text.starts_with("Running pass")) {
      OS << Text;
      return;
    }
  }
}

std::string currentActivity() {
  std::string Text;
  raw_string_ostream OS(Text);
  printActivity(OS);
  StringRef Name = Text;
  if (Name.consume_front(Activity::Compiling))
    return Activity::Compiling.str() + displayName(Name);
  return printable(Text);
}

SignalStack::SignalStack() {
  constexpr size_t Size = size_t(256) << 10;
  stack_t Old{};
  if (sigaltstack(nullptr, &Old) != 0 || Old.ss_flags != SS_DISABLE)
    return; // A sanitizer has its own.
  Memory = std::make_unique_for_overwrite<char[]>(Size);
  stack_t New{.ss_sp = Memory.get(), .ss_flags = 0, .ss_size = Size};
  sigaltstack(&New, nullptr);
}

SignalStack::~SignalStack() {
  stack_t None{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
  if (Memory)
    sigaltstack(&None, nullptr);
}

} // namespace ptxforge
