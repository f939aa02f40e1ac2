// The names and types of a kernel's parameters, whatever its language.
// docs/manifest.md explains the kinds of types.

#ifndef PTXFORGE_TARGET_SIGNATURE_H
#define PTXFORGE_TARGET_SIGNATURE_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace llvm::json {
class OStream;
} // namespace llvm::json

namespace ptxforge {

enum class TypeKind : uint8_t {
  Opaque,
  Void,
  Bool,
  Char,
  Int,
  Uint,
  Float,
  Struct,
  Union,
  // These have an element.
  Enum,
  Cell,
  Array,
  // These point to theirs.
  Pointer,
  Reference,
  Slice,
  Out,
  OutRows,
  OutGrid,
};

/// The opaque type of a parameter that the device crate takes as `&TensorMap`.
inline constexpr llvm::StringLiteral TensorMapType =
    "ptxforge::copy::TensorMap";

/// A parameter, or a field.
struct Member {
  std::string Name;
  std::string Type;
  uint64_t Offset = 0;

  bool operator==(const Member &) const = default;
};

struct NamedValue {
  std::string Name;
  int64_t Value = 0;

  bool operator==(const NamedValue &) const = default;
};

/// It refers to other types by their names in a TypeTable.
struct DataType {
  TypeKind Kind = TypeKind::Opaque;
  uint64_t Size = 0, Alignment = 1;
  std::string Element = {};
  /// Whether the kernel may write to what this points to.
  bool IsMutable = false;
  /// Whether an enum or an opaque type has bytes that are no value of it.
  bool IsRestricted = false;
  /// In the order of their offsets, and without those of size zero.
  std::vector<Member> Fields = {};
  std::vector<NamedValue> Values = {};

  bool hasElement() const { return Kind >= TypeKind::Enum; }
  bool points() const { return Kind >= TypeKind::Pointer; }
  bool operator==(const DataType &) const = default;
};

using TypeTable = std::map<std::string, DataType>;

struct Signature {
  /// As the source has it, with any arguments of a template.
  std::string Name;
  /// Without those of size zero.
  std::vector<Member> Parameters = {};
  TypeTable Types = {};

  /// Adds an opaque type, to be filled in. Where \p Wanted is taken, "#2" or
  /// the like is appended.
  TypeTable::iterator addType(llvm::StringRef Wanted);
  /// Adds its types to \p Shared, and renames those that differ from the types
  /// of their names there.
  void shareTypes(TypeTable &Shared);

  std::string encode() const;
  /// None if \p Text is damaged.
  static std::optional<Signature> decode(llvm::StringRef Text);
};

/// By the symbols of the kernels.
using Signatures = std::map<std::string, Signature>;

/// Writes the attribute "types".
void writeTypes(llvm::json::OStream &J, const TypeTable &Types);

} // namespace ptxforge

#endif
