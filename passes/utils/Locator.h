// Says where in the user's program something is, as the notes of a message:
//
//   >>> referenced by physics::step (src/physics.rs:41, libphysics.rlib)
//   >>> reached from kernel integrate

#ifndef PTXFORGE_PASSES_UTILS_LOCATOR_H
#define PTXFORGE_PASSES_UTILS_LOCATOR_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace llvm {
class DILocation;
class GlobalObject;
class GlobalValue;
class Instruction;
class Module;
class Value;
} // namespace llvm

namespace ptxforge {

void setInputFile(llvm::GlobalObject &GO, llvm::StringRef File);
/// Empty if unknown.
llvm::StringRef inputFile(const llvm::GlobalValue &GV);
/// The same, after which it is unknown.
llvm::StringRef takeInputFile(llvm::GlobalObject &GO);

/// "src/lib.rs:41"
std::string sourceLine(const llvm::DILocation &Location);

/// Removes what setInputFile and Locator::remember attached.
void forgetLocations(llvm::Module &M);

/// Finds the routes on first use; they hold until a global is erased.
class Locator {
public:
  explicit Locator(const llvm::Module &M) : M(M) {}

  /// Notes for an instruction or a global, starting with \p Verb.
  std::string describe(const llvm::Value &V, llvm::StringRef Verb = "in");
  /// Notes for the first few users of \p GV.
  std::string describeUsers(const llvm::GlobalValue &GV);
  /// Makes describe() give today's answer for \p I even after inlining.
  void remember(llvm::Instruction &I);

  /// A shortest chain of references from a root, a kernel if possible, to
  /// \p GV. Both ends are included.
  llvm::SmallVector<const llvm::GlobalValue *>
  route(const llvm::GlobalValue &GV);

private:
  void findRoutes();
  std::string locate(const llvm::Value &V);

  const llvm::Module &M;
  /// Who first reached each global; null for a root.
  llvm::DenseMap<const llvm::GlobalValue *, const llvm::GlobalValue *> Parents;
};

/// The demangled name, after "kernel " if it is one, and the input file.
std::string nameAndFile(const llvm::GlobalValue &GV);

} // namespace ptxforge

#endif
