#include "support/Activity.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include <atomic>
#include <csignal>
#include <mutex>

using namespace llvm;

namespace ptxforge {

// Shared with the signal handlers of the same thread.
static thread_local volatile unsigned ReadingDepth;
static thread_local volatile uint64_t ReadingNumber;
static thread_local uintptr_t StackTop;

static std::mutex NamesLock;
static char Names[4096];
static std::atomic<size_t> NamesSize;
static std::atomic<uint64_t> ModuleBytes;

Activity::Activity(StringRef Verb, StringRef Subject)
    : Verb(Verb), Subject(Subject) {
  if (Verb != Reading)
    return;
  if (ReadingDepth == 0)
    ReadingNumber = ReadingNumber + 1;
  ReadingDepth = ReadingDepth + 1;
}

Activity::~Activity() {
  if (Verb == Reading)
    ReadingDepth = ReadingDepth - 1;
}

uint64_t currentReading() { return ReadingDepth ? ReadingNumber : 0; }

void noteModule(StringRef Name, size_t Bytes) {
  ModuleBytes += Bytes;
  std::scoped_lock Lock(NamesLock);
  constexpr StringLiteral More = " and more";
  StringRef Known = notedModuleNames();
  if (Known.ends_with(More) || is_contained(split(Known, ", "), Name))
    return;
  std::string Added = (Known.empty() ? "" : ", ") + Name.str();
  if (Known.size() + Added.size() + More.size() > sizeof(Names))
    Added = More;
  copy(Added, Names + Known.size());
  NamesSize += Added.size();
}

StringRef notedModuleNames() { return {Names, NamesSize}; }

uint64_t notedModuleBytes() { return ModuleBytes; }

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
  StackTop = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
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

bool SignalStack::isOverflow(const void *Address) {
  // Linux maps nothing else this close below the main thread's stack.
  constexpr uintptr_t Reach = uintptr_t(128) << 20;
  return StackTop - reinterpret_cast<uintptr_t>(Address) < Reach && StackTop;
}

} // namespace ptxforge
