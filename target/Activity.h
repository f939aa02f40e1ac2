#ifndef PTXFORGE_TARGET_ACTIVITY_H
#define PTXFORGE_TARGET_ACTIVITY_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/raw_ostream.h"

namespace ptxforge {

/// Names what this thread is doing, so that if LLVM crashes or gives up, the
/// message can name the file or the function. The strings must outlive it.
class Activity final : public llvm::PrettyStackTraceEntry {
public:
  /// A fault while reading is the input's; any other is ours.
  static constexpr llvm::StringLiteral Reading = "reading ";
  static constexpr llvm::StringLiteral Compiling = "compiling function ";

  Activity(llvm::StringRef Verb, llvm::StringRef Subject)
      : Verb(Verb), Subject(Subject) {}
  void print(llvm::raw_ostream &OS) const override { OS << Verb << Subject; }

private:
  llvm::StringRef Verb;
  llvm::StringRef Subject;
};

/// Prints the innermost Activity of this thread, or the function that LLVM's
/// backend is working on; nothing if there is neither. Allocates no memory.
void printActivity(llvm::raw_ostream &OS);

/// The same, with a function's name demangled.
std::string currentActivity();

/// Lets a signal handler run on this thread even after its stack overflows.
class SignalStack {
public:
  SignalStack();
  SignalStack(const SignalStack &) = delete;
  ~SignalStack();

private:
  std::unique_ptr<char[]> Memory;
};

} // namespace ptxforge

#endif
