// What a host must know to launch a program's kernels. The manifest, the C
// header and the Rust launchers are three spellings of it.

#ifndef PTXFORGE_LINKER_OUTPUT_INTERFACE_H
#define PTXFORGE_LINKER_OUTPUT_INTERFACE_H

#include "linker/output/Outputs.h"
#include "target/PtxStack.h"
#include "target/PtxText.h"
#include "llvm/ADT/StringMap.h"

namespace ptxforge {

struct KernelInterface {
  std::string Symbol;
  /// An identifier that no other kernel of the program has.
  std::string Identifier;
  bool IsSafe = false;
  std::vector<PtxParam> Places;
  /// One for each place, or none if the types are not known.
  std::vector<Member> Parameters;
  PtxLimits Limits;
  StackUse Stack;
};

struct Interface {
  explicit Interface(const LinkedProgram &Linked);

  /// Gives parameters of unknown types opaque ones.
  void assumeBytes();
  const DataType &type(const std::string &Name) const { return Types.at(Name); }
  /// The names of all types, each after those that it holds by value.
  std::vector<std::string> typesInOrder() const;

  /// In the order of the PTX.
  std::vector<KernelInterface> Kernels;
  TypeTable Types;
};

/// Hands out identifiers that differ.
class Identifiers {
public:
  /// \p Reserved holds words, with spaces between them.
  explicit Identifiers(llvm::StringRef Reserved = "");
  /// Makes one of \p Text, without the paths of any names in it.
  std::string take(llvm::StringRef Text,
                   const llvm::Twine &IfEmpty = "unnamed");

private:
  /// With the last number that was appended to each.
  llvm::StringMap<unsigned> Taken;
};

/// How to declare a struct so that its fields get their offsets.
struct Declaration {
  Declaration(const DataType &Struct, const Interface &Api);

  /// A field, or if that is null, bytes that alignment would not skip.
  struct Slot {
    const Member *Field;
    uint64_t Bytes;
  };
  std::vector<Slot> Slots;
  bool IsPacked = false;
  /// Whether it is aligned more than its fields make it.
  bool IsOveraligned = false;
};

} // namespace ptxforge

#endif
