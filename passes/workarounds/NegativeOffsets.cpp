// In an initializer, LLVM's backend writes an address before a variable as
// `table-4`, and ptxas takes only `table+-4`. No version of either is known to
// be free of this.

#include "passes/Passes.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptxforge {

void respellOffsets(std::string &Ptx) {
  std::string Result;
  size_t Copied = 0;
  StringRef Text = Ptx;
  // No instruction has this, and a declaration starts its line.
  for (size_t At = 0; (At = Text.find(" = ", At)) != StringRef::npos;) {
    size_t End = std::min(Text.find('\n', At), Text.size());
    if (Text[Text.rfind('\n', At) + 1] == '.') {
      for (; At < End; ++At) {
        // A minus after a space, a brace or an operator is a number's sign.
        if (Text[At] != '-' ||
            !(isAlnum(Text[At - 1]) || StringRef("_$)").contains(Text[At - 1])))
          continue;
        Result += Text.slice(std::exchange(Copied, At), At);
        Result += '+';
      }
    }
    At = End;
  }
  if (Copied)
    Ptx = Result + Ptx.substr(Copied);
}

} // namespace ptxforge
