// What the process is doing, kept for the handlers of faults.

#ifndef PTXFORGE_SUPPORT_ACTIVITY_H
#define PTXFORGE_SUPPORT_ACTIVITY_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/raw_ostream.h"

namespace ptxforge {

/// Names what this thread is doing, so that if LLVM crashes or gives up, the
/// message can name the file or the function. The strings must outlive it.
class Activity final : public llvm::PrettyStackTraceEntry {
public:
  /// A fault while reading is the input's; any other is ours. Reading also has
  /// a budget of time and memory.
  static constexpr llvm::StringLiteral Reading = "reading ";
  static constexpr llvm::StringLiteral Compiling = "compiling function ";

  Activity(llvm::StringRef Verb, llvm::StringRef Subject);
  ~Activity() override;
  void print(llvm::raw_ostream &OS) const override { OS << Verb << Subject; }

private:
  llvm::StringRef Verb;
  llvm::StringRef Subject;
};

/// Prints the innermost Activity of this thread, or the function that LLVM is
/// working on; nothing if there is neither. Allocates no memory.
void printActivity(llvm::raw_ostream &OS);

/// The same, with a function's name demangled.
std::string currentActivity();

/// Identifies this thread's outermost reading Activity; 0 if there is none.
uint64_t currentReading();

/// Records a module that is about to be read. Its size adds to the budget, and
/// it is a suspect in any later crash.
void noteModule(llvm::StringRef Name, size_t Bytes);
/// As many names as fit a few lines. Like the next, safe in a signal handler.
llvm::StringRef notedModuleNames();
uint64_t notedModuleBytes();

/// Lets a signal handler run on this thread even after its stack overflows.
class SignalStack {
public:
  SignalStack();
  SignalStack(const SignalStack &) = delete;
  ~SignalStack();

  /// Whether a fault at \p Address means that this thread's stack overflowed.
  static bool isOverflow(const void *Address);

private:
  std::unique_ptr<char[]> Memory;
};

} // namespace ptxforge

#endif
