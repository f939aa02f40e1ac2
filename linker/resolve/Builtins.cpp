// The functions that the linker brings by itself, from runtime/device/builtins.

#include "linker/resolve/Builtins.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace ptxforge {

namespace {
struct Builtin {
  StringRef Text;
  StringRef Intrinsic;
  bool IsFloat;
};
} // namespace

static constexpr StringLiteral PlainBuiltins =
#include "linker/resolve/c.ll.inc"
    ;
static constexpr StringLiteral MathBuiltins =
#include "linker/resolve/math.ll.inc"
    ;

static std::string floatVersionOf(StringRef Name) {
  return Name == "__powidf2" ? "__powisf2" : (Name + "f").str();
}

static StringMap<Builtin> indexBuiltins() {
  StringMap<Builtin> Index;
  for (bool IsMath : {false, true}) {
    for (StringRef Block :
         drop_begin(split(IsMath ? MathBuiltins : PlainBuiltins, "\n;--- "))) {
      auto [Names, Text] = Block.split('\n');
      for (StringRef Entry : split(Names, ' ')) {
        auto [Name, Other] = Entry.split('=');
        StringRef Intrinsic = Other.empty() ? Name : Other;
        Index[Name] = {Text, Intrinsic, false};
        if (IsMath)
          Index[floatVersionOf(Name)] = {Text, Intrinsic, true};
      }
    }
  }
  return Index;
}

std::string builtinDefinition(StringRef Name) {
  static const StringMap<Builtin> Index = indexBuiltins();
  Builtin Found = Index.lookup(Name);
  std::string Text = Found.Text.str();
  auto Replace = [&](StringRef Key, StringRef Value) {
    Text = join(split(Text, Key), Value);
  };
  Replace("$N", Name);
  Replace("$T", Found.IsFloat ? "float" : "double");
  Replace("$B", Found.IsFloat ? "i32" : "i64");
  Replace("$F", Found.IsFloat ? "f" : "");
  Replace("$I", Found.Intrinsic);
  return Text;
}

} // namespace ptxforge
