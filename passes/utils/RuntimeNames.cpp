#include "passes/utils/RuntimeNames.h"
#include "support/Demangle.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

using namespace llvm;

namespace ptxforge {

bool isSuppliedByDriver(StringRef Name) {
  return is_contained<StringRef>(
      {"vprintf", "malloc", "free", "__assertfail",
       "__cuda_syscall_aligned_malloc", "cudaGraphKernelNodeSetEnabled",
       "cudaGraphKernelNodeSetGridDim", "cudaGraphKernelNodeSetParam",
       "cudaGraphKernelNodeUpdatesApply", "cudaGraphLaunch",
       "cudaGraphSetConditional"},
      Name);
}

/// The double versions; the float ones end in an extra f.
static constexpr StringLiteral MathFunctions[] = {
    "acos",       "acosh",   "asin",   "asinh",     "atan",      "atan2",
    "atanh",      "cbrt",    "cos",    "cosh",      "cospi",     "erf",
    "erfc",       "erfcinv", "erfcx",  "erfinv",    "exp",       "exp10",
    "exp2",       "expm1",   "fdim",   "fmod",      "hypot",     "ilogb",
    "j0",         "j1",      "jn",     "lgamma",    "log",       "log10",
    "log1p",      "log2",    "logb",   "nan",       "nextafter", "normcdf",
    "normcdfinv", "pow",     "rcbrt",  "remainder", "remquo",    "rhypot",
    "rsqrt",      "sin",     "sincos", "sincospi",  "sinh",      "sinpi",
    "tan",        "tanh",    "tgamma", "y0",        "y1",        "yn"};

bool isMathFunction(StringRef Name) {
  return is_contained(MathFunctions, Name) ||
         (Name.consume_back("f") && is_contained(MathFunctions, Name));
}

/// rustc puts them into a crate named __rustc.
bool isRustHook(StringRef Name, StringRef Which) {
  return Name.starts_with("_RNvC") && Name.contains("7___rustc") &&
         Name.ends_with(Which);
}

std::optional<SoftwareMath> asSoftwareMath(StringRef Symbol) {
  // Demangling is slow.
  if (!isMangledRust(Symbol) ||
      (!Symbol.contains("4libm") && !Symbol.contains("4half")))
    return std::nullopt;
  std::string Name = displayName(Symbol);
  SmallVector<StringRef> Path;
  StringRef(Name).split(Path, "::");
  bool IsLibm = Path.front() == "libm" && Path.size() == 4 && Path[1] == "math";
  if (!IsLibm && (Path.front() != "half" || !Path.back().contains("_to_")))
    return std::nullopt;
  return SoftwareMath{IsLibm, Path.back().str()};
}

bool isMangledRust(StringRef Name) {
  return Name.starts_with("_ZN") || Name.starts_with("_RN") ||
         Name.starts_with("_RI");
}

bool isRustFormatter(StringRef Name) {
  return (Name.starts_with("_R") || Name.starts_with("_ZN")) &&
         (Name.contains("3fmt") || Name.contains("core..fmt.."));
}

} // namespace ptxforge
