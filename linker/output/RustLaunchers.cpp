// Writes a method for each kernel, which leaves all work to the crate
// ptxforge-launch.
//
// The host may not be able to name the kernels' types: they may be private, or
// C++. So each gets a twin. The twins are imported by a glob, which yields to
// any type that the user imports under the same name.

#include "linker/output/Bindings.h"
#include "linker/output/Interface.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {
namespace {

class LauncherWriter {
public:
  LauncherWriter(const LinkedProgram &Linked, raw_ostream &OS);
  void write();

private:
  void classify(const std::string &Name);
  std::string spell(const std::string &Type) const;
  void writeFields(const Declaration &Layout);
  void writeTwin(const std::string &Name);
  void writeLauncher(const KernelInterface &K, size_t Index, StringRef Name);

  Interface Api;
  raw_ostream &OS;
  /// Of the types that Rust has no name for.
  std::map<std::string, std::string> Twins;
  /// The types of which zero is no value; those that hold an address that a
  /// kernel trusts; and those that #[repr(packed)] refuses to hold.
  StringSet<> NeverZero, Trusted, Overaligned;
};

} // namespace

static constexpr StringLiteral RustKeywords =
    "Self abstract as async await become box break const continue crate do dyn "
    "else enum extern false final fn for gen if impl in let loop macro match "
    "mod move mut override priv pub ref return self static struct super trait "
    "true try type typeof unsafe unsized use virtual where while yield ";

/// Empty if stable Rust has none.
static std::string scalarInRust(const std::string &Name, const DataType &T) {
  switch (T.Kind) {
  case TypeKind::Void:
    return "()";
  case TypeKind::Bool:
    return "bool";
  case TypeKind::Char:
    return "char";
  case TypeKind::Int:
  case TypeKind::Uint:
    if (Name == "usize" || Name == "isize")
      return Name;
    return (T.Kind == TypeKind::Int ? "i" : "u") + utostr(T.Size * 8);
  case TypeKind::Float:
    return T.Size == 4 || T.Size == 8 ? "f" + utostr(T.Size * 8) : "";
  default:
    return "";
  }
}

LauncherWriter::LauncherWriter(const LinkedProgram &Linked, raw_ostream &OS)
    : Api(Linked), OS(OS) {
  Api.assumeBytes();
  Identifiers Names(RustKeywords.str() +
                    "Kernels twins bool char f32 f64 i8 i16 i32 i64 i128 isize "
                    "u8 u16 u32 u64 u128 usize");
  for (const std::string &Name : Api.typesInOrder()) {
    const DataType &T = Api.type(Name);
    classify(Name);
    if (scalarInRust(Name, T).empty() && Name != TensorMapType &&
        (!T.hasElement() || T.Kind == TypeKind::Enum))
      Twins[Name] = Names.take((Name.starts_with('(') ? "Tuple " : "") + Name);
  }
}

void LauncherWriter::classify(const std::string &Name) {
  const DataType &T = Api.type(Name);
  for (StringSet<> *Set : {&NeverZero, &Trusted, &Overaligned})
    if ((T.hasElement() && !T.points() && Set->contains(T.Element)) ||
        any_of(T.Fields,
               [&](const Member &M) { return Set->contains(M.Type); }))
      Set->insert(Name);
  if (T.IsRestricted &&
      none_of(T.Values, [](const NamedValue &V) { return V.Value == 0; }))
    NeverZero.insert(Name);
  if (T.points() && T.Kind != TypeKind::Pointer)
    Trusted.insert(Name);
  if (!T.hasElement() && scalarInRust(Name, T).empty() &&
      (T.Kind == TypeKind::Union || Declaration(T, Api).IsOveraligned))
    Overaligned.insert(Name);
}

/// Within a buffer or a struct, where an address is a number.
std::string LauncherWriter::spell(const std::string &Type) const {
  const DataType &T = Api.type(Type);
  if (auto Twin = Twins.find(Type); Twin != Twins.end())
    return Twin->second;
  if (T.points())
    return T.Size == 8 ? "u64" : "[u64; " + utostr(T.Size / 8) + "]";
  if (T.Kind == TypeKind::Array)
    return formatv("[{0}; {1}]", spell(T.Element),
                   T.Size / std::max<uint64_t>(Api.type(T.Element).Size, 1));
  return T.Kind == TypeKind::Cell ? spell(T.Element) : scalarInRust(Type, T);
}

void LauncherWriter::writeFields(const Declaration &Layout) {
  Identifiers Fields(RustKeywords);
  for (auto [Field, Bytes] : Layout.Slots)
    OS << formatv("        pub {0}: {1},\n",
                  Fields.take(Field ? Field->Name : "padding"),
                  Field ? spell(Field->Type) : "[u8; " + utostr(Bytes) + "]");
}

void LauncherWriter::writeTwin(const std::string &Name) {
  const DataType &T = Api.type(Name);
  const std::string &Twin = Twins[Name];
  Declaration Layout(T, Api);
  // Rust cannot both pack and align.
  bool HasFields = T.Kind == TypeKind::Struct && !T.Fields.empty() &&
                   !(Layout.IsPacked && Overaligned.contains(Name));
  std::string Repr;
  if (HasFields && Layout.IsPacked)
    Repr = ", packed";
  else if (Overaligned.contains(Name) && T.Kind != TypeKind::Enum)
    Repr = ", align(" + utostr(T.Alignment) + ")";
  OS << "    #[repr(C" << Repr
     << ")]\n    #[derive(Clone, Copy, Debug, PartialEq)]\n    pub struct "
     << Twin << " {\n";
  StringRef Access = T.IsRestricted || NeverZero.contains(Name) ? "" : "pub ";
  if (HasFields)
    writeFields(Layout);
  else if (T.Kind == TypeKind::Enum)
    OS << "        " << Access << "value: " << spell(T.Element) << ",\n";
  else if (T.Kind == TypeKind::Float)
    OS << "        pub bits: u" << T.Size * 8 << ",\n";
  else
    OS << "        " << Access << "bytes: [u8; " << T.Size << "],\n";
  OS << "    }\n";
  if (!T.Values.empty()) {
    OS << "    impl " << Twin << " {\n";
    Identifiers Values(RustKeywords);
    for (const NamedValue &V : T.Values)
      OS << formatv(
          "        pub const {0}: Self = Self {{ value: {1}i64 {2} };\n",
          Values.take(V.Name), V.Value,
          spell(T.Element) == "bool" ? "!= 0" : "as _");
    OS << "    }\n";
  }
  for (StringRef Trait : {"DeviceRepr", "ValidAsZeroBits"})
    if (Trait == "DeviceRepr" || !NeverZero.contains(Name))
      OS << "    unsafe impl ::ptxforge_launch::" << Trait << " for " << Twin
         << " {}\n";
}

/// The method of ptxforge_launch::Call that makes the argument.
static StringRef makerOf(const DataType &T) {
  switch (T.Kind) {
  case TypeKind::Pointer:
    return T.IsMutable ? "pointer_mut" : "pointer";
  case TypeKind::Reference:
    return T.IsMutable ? "reference_mut" : "reference";
  case TypeKind::Slice:
    return T.IsMutable ? "slice_mut" : "slice";
  case TypeKind::Out:
    return "out";
  case TypeKind::OutRows:
    return "out_rows";
  default:
    return "out_grid";
  }
}

void LauncherWriter::writeLauncher(const KernelInterface &K, size_t Index,
                                   StringRef Name) {
  Identifiers Names(RustKeywords.str() +
                    "stream launch call_ IMAGE KERNELS None Some Ok Err");
  SmallVector<std::string> Generics, Addresses;
  std::string Parameters, Steps;
  bool IsSafe = K.IsSafe;
  for (auto [Place, P] : enumerate(K.Parameters)) {
    const DataType &T = Api.type(P.Type);
    std::string Own = Names.take(P.Name, "p" + Twine(Place));
    if (P.Type == TensorMapType) {
      // Its type does not say what boxes the kernel expects.
      IsSafe = false;
      Parameters +=
          formatv("        {0}: &::ptxforge_launch::TensorMap<'_>,\n", Own);
      Addresses.push_back(formatv("call_.tensor_map(\"{0}\", {0})?", Own));
      continue;
    }
    std::string Type = spell(T.points() ? T.Element : P.Type);
    IsSafe &= !Trusted.contains(T.points() ? T.Element : P.Type);
    if (T.Kind == TypeKind::Pointer && Type == "()")
      Type = Generics.emplace_back("T" + utostr(Place) + "_");
    if (T.Kind == TypeKind::Pointer)
      Type = formatv("impl ::ptxforge_launch::Pointer{0}<{1}>",
                     T.IsMutable ? "Mut" : "", Type);
    else if (T.points())
      Type = formatv("&{0}impl ::ptxforge_launch::DevicePtr{1}<{2}>",
                     T.IsMutable ? "mut " : "", T.IsMutable ? "Mut" : "", Type);
    if (T.Kind >= TypeKind::OutRows)
      Type = "(" + Type + ", usize)";
    Parameters += formatv("        {0}: {1},\n", Own, Type);
    if (T.points())
      Steps += formatv("        let {0} = call_.{1}(\"{0}\", {0})?;\n", Own,
                       makerOf(T));
    Addresses.push_back(T.points() ? Own + ".address()"
                                   : "(&raw const " + Own + ").cast()");
  }
  OS << "\n    /// Launches `" << K.Symbol << "` on `stream`.\n";
  if (!IsSafe)
    OS << "    ///\n    /// # Safety\n    ///\n    /// The kernel is no safe "
          "`#[kernel]`, or takes a tensor map. The launch and the\n    /// "
          "arguments must be such as it expects.\n";
  OS << "    #[inline]\n    pub " << (IsSafe ? "" : "unsafe ") << "fn " << Name
     << (Generics.empty() ? "" : "<" + join(Generics, ", ") + ">")
     << "(\n        &self,\n        stream: &::ptxforge_launch::CudaStream,\n"
        "        launch: impl ::core::convert::Into<::ptxforge_launch::Launch>,"
        "\n"
     << Parameters << "    ) -> ::ptxforge_launch::Result<()> {\n"
     << "        let call_ = self.module.call(" << Index << ", &KERNELS["
     << Index << "], stream, launch.into())?;\n"
     << Steps << "        unsafe { call_.launch(&mut [" << join(Addresses, ", ")
     << "]) }\n    }\n";
}

void LauncherWriter::write() {
  OS << R"(// Launchers for kernels. Written by ptxforge.

/// Types with the layouts of those that the kernels take.
#[allow(warnings, unsafe_code, missing_docs, clippy::all, clippy::pedantic)]
pub mod twins {
)";
  for (const std::string &Name : make_first_range(Twins))
    writeTwin(Name);
  OS << "}\n#[allow(unused_imports, clippy::wildcard_imports)]\n"
        "pub use twins::*;\n";
  for (const auto &[Name, Twin] : Twins)
    OS << formatv("const _: () = ::ptxforge_launch::assert_layout::<{0}>({1}, "
                  "{2});\n",
                  Twin, Api.type(Name).Size, Api.type(Name).Alignment);
  OS << R"(
/// The kernels, loaded into one context.
#[derive(Debug)]
pub struct Kernels {
    module: ::ptxforge_launch::Module,
}

impl ::core::ops::Deref for Kernels {
    type Target = ::ptxforge_launch::Module;

    fn deref(&self) -> &Self::Target {
        &self.module
    }
}

const KERNELS: &[::ptxforge_launch::Kernel] = &[
)";
  for (const KernelInterface &K : Api.Kernels)
    OS << formatv("    ::ptxforge_launch::Kernel {{ name: \"{0}\", symbol: "
                  "c\"{1}\", max_threads: {2}, cluster: [{3}], "
                  "least_stack_limit: {4} },\n",
                  K.Identifier, K.Symbol, K.Limits.MaxThreads,
                  make_range(K.Limits.Cluster.begin(), K.Limits.Cluster.end()),
                  K.Stack.IsBounded ? 0 : K.Stack.Bytes);
  OS << "];\n\n#[allow(warnings, unsafe_code, clippy::all, clippy::pedantic)]\n"
        "impl Kernels {";
  Identifiers Names(RustKeywords);
  for (auto [Index, K] : enumerate(Api.Kernels))
    writeLauncher(K, Index, Names.take(K.Identifier));
  OS << "}\n";
}

std::string rustLaunchers(const LinkedProgram &Linked) {
  std::string Text;
  raw_string_ostream OS(Text);
  LauncherWriter(Linked, OS).write();
  return Text;
}

} // namespace ptxforge
