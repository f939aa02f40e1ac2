// The header declares a twin of each type, under a name of its own, so that it
// needs none of the kernels' sources and clashes with none.

#include "linker/output/Bindings.h"
#include "linker/output/Interface.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptxforge {
namespace {

class HeaderWriter {
public:
  HeaderWriter(const LinkedProgram &Linked, StringRef Path, raw_ostream &OS);
  void write();

private:
  std::string declare(const std::string &Type, const std::string &Name) const;
  std::string pointerTo(const DataType &Pointer, const std::string &Name) const;
  void writeTwin(const std::string &Name);
  void writeEnum(const std::string &Name);
  void writeKernel(const KernelInterface &K, const std::string &Name);
  void writeLaunch(const KernelInterface &K, const std::string &Name);

  Interface Api;
  std::string Prefix;
  raw_ostream &OS;
  /// What follows the prefix.
  Identifiers Globals{"shape"};
  /// Of the types that C has no name for.
  std::map<std::string, std::string> Twins;
};

} // namespace

/// The keywords of C and C++, the lower-case macros of compilers and of the
/// headers included, and the names that a launch function uses.
static constexpr StringLiteral ReservedInC =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch "
    "char char8_t char16_t char32_t class co_await co_return co_yield compl "
    "concept const const_cast consteval constexpr constinit continue decltype "
    "default delete do double dynamic_cast else enum explicit export extern "
    "false float for friend goto if inline int long mutable namespace new "
    "noexcept not not_eq nullptr operator or or_eq private protected public "
    "register reinterpret_cast requires restrict return short signed sizeof "
    "static static_assert static_cast struct switch template this thread_local "
    "throw true try typedef typeid typename typeof union unsigned using "
    "virtual void volatile wchar_t while xor xor_eq errno linux unix NULL "
    "size_t function_ shape_ stream_ params_";

/// Empty if C has none.
static std::string scalarInC(const DataType &T) {
  bool IsSigned = T.Kind == TypeKind::Int;
  switch (T.Kind) {
  case TypeKind::Void:
    return "void";
  case TypeKind::Bool:
    return "bool";
  case TypeKind::Char:
  case TypeKind::Int:
  case TypeKind::Uint:
    if (T.Size == 16)
      return IsSigned ? "__int128_t" : "__uint128_t";
    return (IsSigned ? "int" : "uint") + utostr(T.Size * 8) + "_t";
  case TypeKind::Float:
    return T.Size == 4 ? "float" : (T.Size == 8 ? "double" : "");
  default:
    return "";
  }
}

static bool isSpelledOut(const DataType &T) {
  return !scalarInC(T).empty() ||
         is_contained({TypeKind::Cell, TypeKind::Array, TypeKind::Pointer,
                       TypeKind::Reference},
                      T.Kind);
}

HeaderWriter::HeaderWriter(const LinkedProgram &Linked, StringRef Path,
                           raw_ostream &OS)
    : Api(Linked),
      Prefix(Identifiers().take(sys::path::filename(Path).split('.').first,
                                "kernels") +
             "_"),
      OS(OS) {
  Api.assumeBytes();
}

/// A pointer to an array points to its first number.
std::string HeaderWriter::pointerTo(const DataType &Pointer,
                                    const std::string &Name) const {
  std::string Element = Pointer.Element;
  while (
      is_contained({TypeKind::Array, TypeKind::Cell}, Api.type(Element).Kind))
    Element = Api.type(Element).Element;
  if (Pointer.IsMutable)
    return declare(Element, "*" + Name);
  return is_contained({TypeKind::Pointer, TypeKind::Reference},
                      Api.type(Element).Kind)
             ? declare(Element, "const *" + Name)
             : "const " + declare(Element, "*" + Name);
}

std::string HeaderWriter::declare(const std::string &Type,
                                  const std::string &Name) const {
  const DataType &T = Api.type(Type);
  if (!isSpelledOut(T))
    return Twins.at(Type) + " " + Name;
  if (T.points())
    return pointerTo(T, Name);
  if (T.Kind == TypeKind::Array)
    return declare(
        T.Element,
        formatv("{0}[{1}]", Name,
                T.Size / std::max<uint64_t>(Api.type(T.Element).Size, 1)));
  return T.Kind == TypeKind::Cell ? declare(T.Element, Name)
                                  : scalarInC(T) + " " + Name;
}

/// C cannot choose the size of an enum.
void HeaderWriter::writeEnum(const std::string &Name) {
  const DataType &T = Api.type(Name);
  const std::string &Twin = Twins[Name];
  OS << "typedef " << declare(T.Element, Twin) << ";\n";
  for (const NamedValue &V : T.Values)
    OS << formatv("#define {0}{1} (({2}){3}ULL)\n", Prefix,
                  Globals.take(Twin.substr(Prefix.size()) + "_" + V.Name), Twin,
                  V.Value);
}

void HeaderWriter::writeTwin(const std::string &Name) {
  const DataType &T = Api.type(Name);
  OS << (T.Kind == TypeKind::Union ? "\nunion " : "\nstruct ") << Twins[Name]
     << " {\n";
  Declaration Layout(T, Api);
  if (T.points()) {
    OS << "  " << pointerTo(T, "data") << ";\n  size_t "
       << (T.Kind <= TypeKind::Out ? "length" : "rows, width") << ";\n};\n";
  } else {
    Identifiers Fields(ReservedInC);
    for (auto [Field, Bytes] : Layout.Slots)
      if (Field)
        OS << "  " << declare(Field->Type, Fields.take(Field->Name)) << ";\n";
      else
        OS << formatv("  unsigned char {0}[{1}];\n",
                      Fields.take(T.Fields.empty() ? "bytes" : "padding"),
                      Bytes);
    OS << "}" << (Layout.IsPacked ? " __attribute__((packed))" : "");
    if (Layout.IsOveraligned)
      OS << " __attribute__((aligned(" << T.Alignment << ")))";
    OS << ";\n";
  }
  OS << formatv("static_assert(sizeof({0}) == {1}, \"the GPU's size\");\n",
                Twins[Name], T.Size);
}

void HeaderWriter::writeKernel(const KernelInterface &K,
                               const std::string &Name) {
  OS << formatv("\n#define {0}_name \"{1}\"\n#define {0}_max_threads {2}\n",
                Name, K.Symbol,
                K.Limits.MaxThreads ? K.Limits.MaxThreads : 1024);
  if (K.Parameters.empty())
    return;
  Identifiers Fields(ReservedInC);
  SmallVector<std::string> Addresses;
  OS << "typedef struct {\n";
  for (auto [Index, P] : enumerate(K.Parameters)) {
    std::string Field = Fields.take(P.Name, "p" + Twine(Index));
    OS << "  " << declare(P.Type, Field) << ";\n";
    Addresses.push_back("&(params_)." + Field);
  }
  OS << "} " << Name << "_args;\n#define " << Name << "_params(params_) {"
     << join(Addresses, ", ") << "}\n";
}

void HeaderWriter::writeLaunch(const KernelInterface &K,
                               const std::string &Name) {
  OS << formatv("\nstatic inline CUresult {0}_launch(CUfunction function_, "
                "{1}shape shape_, CUstream stream_",
                Name, Prefix);
  Identifiers Names(ReservedInC);
  std::string Addresses;
  for (auto [Index, P] : enumerate(K.Parameters)) {
    std::string Own = Names.take(P.Name, "p" + Twine(Index));
    std::string Declared = declare(P.Type, Own);
    // An array arrives as its address.
    bool IsArray = Declared.ends_with(']');
    OS << ",\n    " << Declared;
    Addresses += (IsArray ? "" : "&") + Own + ", ";
  }
  OS << ") {\n  void *params_[] = {" << Addresses << R"(NULL};
  return cuLaunchKernel(function_, shape_.grid[0], shape_.grid[1], shape_.grid[2],
                        shape_.block[0], shape_.block[1], shape_.block[2],
                        shape_.shared_bytes, stream_, params_, NULL);
}
)";
}

void HeaderWriter::write() {
  OS << "/* The parameters of kernels, for C11 and C++. Written by ptxforge. "
        "*/\n\n#pragma once\n#include <assert.h>\n#include <stdbool.h>\n"
        "#include <stddef.h>\n#include <stdint.h>\n\n";
  for (const KernelInterface &K : Api.Kernels)
    for (StringRef End : {"name", "max_threads", "args", "params", "launch"})
      Globals.take(K.Identifier + "_" + End.str());
  std::vector<std::string> Order = Api.typesInOrder();
  erase_if(Order,
           [&](const auto &Name) { return isSpelledOut(Api.type(Name)); });
  for (const std::string &Name : Order) {
    const DataType &T = Api.type(Name);
    const std::string &Twin = Twins[Name] =
        Prefix +
        Globals.take((T.Kind == TypeKind::Slice ? "slice " : "") + Name);
    if (T.Kind == TypeKind::Enum)
      writeEnum(Name);
    else
      OS << formatv("typedef {0} {1} {1};\n",
                    T.Kind == TypeKind::Union ? "union" : "struct", Twin);
  }
  // A type of no size can only be pointed to.
  for (const std::string &Name : Order)
    if (const DataType &T = Api.type(Name); T.Kind != TypeKind::Enum && T.Size)
      writeTwin(Name);
  for (const KernelInterface &K : Api.Kernels)
    writeKernel(K, Prefix + K.Identifier);

  OS << "\n#if __has_include(<cuda.h>)\n#include <cuda.h>\n\n"
        "typedef struct {\n  unsigned grid[3], block[3], shared_bytes;\n} "
     << Prefix << "shape;\n";
  for (const KernelInterface &K : Api.Kernels)
    writeLaunch(K, Prefix + K.Identifier);
  OS << "#endif\n";
}

std::string cHeader(const LinkedProgram &Linked, StringRef Path) {
  std::string Text;
  raw_string_ostream OS(Text);
  HeaderWriter(Linked, Path, OS).write();
  return Text;
}

} // namespace ptxforge
