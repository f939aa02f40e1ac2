// A panic's message as the device crate takes it: text, in which certain bytes
// stand for values. Integers and strings are passed; the place of anything else
// is marked `{}`.

#ifndef PTXFORGE_PASSES_MESSAGES_PANICMESSAGE_H
#define PTXFORGE_PASSES_MESSAGES_PANICMESSAGE_H

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace llvm {
class AllocaInst;
class CallInst;
class Instruction;
class Type;
class Value;
} // namespace llvm

namespace ptxforge {

class PanicMessage {
public:
  static constexpr unsigned MaxValues = 4;

  /// What fetches the values goes before \p Panic.
  explicit PanicMessage(llvm::CallInst &Panic) : Panic(Panic) {}

  /// Takes the two words of a core::fmt::Arguments.
  void addArguments(llvm::Value *Template, llvm::Value *Rest);
  /// The panic is a call of core's assert_failed.
  void addAssertion();

  std::string Text;
  /// Of 64 bits each.
  llvm::SmallVector<llvm::Value *, MaxValues> Values;
  /// The variables in which the original message was put together.
  llvm::SmallSetVector<llvm::AllocaInst *, 8> Scaffolding;

private:
  void addText(llvm::StringRef More);
  void addTemplate(llvm::StringRef Template, llvm::Value *Arguments);
  bool addArgument(llvm::Value *Arguments, unsigned Index);
  bool addValue(llvm::Value *Address, llvm::StringRef Type);
  bool addString(llvm::Value *Start, llvm::Value *Length);
  llvm::Value *origin(llvm::Value *V);
  llvm::Value *storedAt(llvm::Value *Address, int64_t Offset, llvm::Type *T,
                        llvm::Instruction &Before);

  llvm::CallInst &Panic;
};

} // namespace ptxforge

#endif
