#include "passes/PassOptions.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace ptxforge {

std::string PassOptions::spell() const {
  // A new member fails to compile here, until it is named and printed.
  const auto &[TheLevel, Strip, Lines, ForReport, Undefined, Duplicated,
               Divergent, Stack, Wgmma, Fma, Ftz, Fast, Libm, NoAlias,
               DeviceScope, ByKernel, Verify, Disabled, Bisect] = *this;
  std::string Text;
  raw_string_ostream OS(Text);
  OS << static_cast<int>(TheLevel) << Strip << Lines << ForReport << Stack
     << Wgmma << Undefined << Duplicated << Divergent << Fma << Ftz << Fast
     << Libm << NoAlias << DeviceScope << Verify << ' ' << Bisect;
  for (const auto &[Kernel, Limit] : ByKernel)
    OS << ' ' << Kernel << '=' << Limit.MaxThreads << ',' << Limit.MinBlocks
       << ',' << Limit.MaxRegisters;
  for (const std::string &Pass : Disabled)
    OS << ' ' << Pass;
  return Text;
}

} // namespace ptxforge
