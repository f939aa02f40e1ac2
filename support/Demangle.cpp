#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/ConvertUTF.h"
#include <optional>

using namespace llvm;

namespace ptxforge {

/// Decodes the text between two dollar signs of a legacy Rust name.
static std::string decodeRustEscape(StringRef Code) {
  unsigned CodePoint = 0;
  if (Code.starts_with("u") && !Code.drop_front().getAsInteger(16, CodePoint)) {
    char Bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
    char *End = Bytes;
    if (ConvertCodePointToUTF8(CodePoint, End))
      return {Bytes, End};
  }
  return StringSwitch<std::string>(Code)
      .Case("SP", "@")
      .Case("BP", "*")
      .Case("RF", "&")
      .Case("LT", "<")
      .Case("GT", ">")
      .Case("LP", "(")
      .Case("RP", ")")
      .Case("C", ",")
      .Default(("$" + Code + "$").str());
}

static std::string decodeRustSegment(StringRef Segment) {
  if (Segment.starts_with("_$"))
    Segment = Segment.drop_front();
  std::string Result;
  while (!Segment.empty()) {
    if (Segment.consume_front("..")) {
      Result += "::";
    } else if (Segment.consume_front("$")) {
      auto [Code, Rest] = Segment.split('$');
      Result += decodeRustEscape(Code);
      Segment = Rest;
    } else {
      Result += Segment.front();
      Segment = Segment.drop_front();
    }
  }
  return Result;
}

/// Rust's legacy scheme is a C++ nested name that ends in a hash, with escapes
/// that LLVM's demangler leaves as they are.
static std::optional<std::string> demangleLegacyRust(StringRef Symbol) {
  if (!Symbol.consume_front("_ZN"))
    return std::nullopt;
  SmallVector<std::string> Path;
  size_t Length = 0;
  while (!Symbol.consumeInteger(10, Length) && Length <= Symbol.size()) {
    StringRef Segment = Symbol.take_front(Length);
    Symbol = Symbol.drop_front(Length);
    if (Symbol.starts_with("E") && Length == 17 && Segment.consume_front("h") &&
        all_of(Segment, isHexDigit))
      return join(Path, "::");
    Path.push_back(decodeRustSegment(Segment));
  }
  return std::nullopt;
}

/// LLVM numbers a second local of one name, and for NVPTX puts no dot between.
static std::string demangleRust(StringRef Symbol) {
  constexpr size_t MaxDigits = 7;
  std::string Name;
  for (StringRef Own = Symbol; !nonMicrosoftDemangle(Own, Name);
       Own = Own.drop_back())
    if (!isDigit(Own.back()) || Symbol.size() - Own.size() == MaxDigits)
      return Symbol.str();
  return Name;
}

std::string displayName(StringRef Symbol) {
  if (Symbol.empty())
    return "(unnamed)";
  // ThinLTO adds this suffix when it shares a local between modules, and
  // legalize-names respells it.
  Symbol = Symbol.take_front(Symbol.find(
      Symbol.starts_with("_R") && Symbol.ends_with("_$") ? "_llvm_"
                                                         : ".llvm."));
  if (std::optional<std::string> Name = demangleLegacyRust(Symbol))
    return printable(*Name);
  // LLVM's demanglers recurse as deep as a name nests.
  constexpr size_t MaxDemangled = 8192;
  if (Symbol.size() > MaxDemangled)
    return printable(Symbol);
  return printable(Symbol.starts_with("_R") ? demangleRust(Symbol)
                                            : demangle(Symbol));
}

} // namespace ptxforge
