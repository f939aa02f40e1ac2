#include "driver/ReadConfig.h"
#include "driver/ReadFrontendOptions.h"

using namespace llvm;

namespace ptxforge {

ClangOptions readClangOptions(const opt::ArgList &Args) {
  ClangOptions Options;
  Options.Standards = Args.getAllArgValues(OPT_std);
  Options.FrontEndArgs = Args.getAllArgValues(OPT_Xclang);
  for (const opt::Arg *A : Args.filtered(OPT_D, OPT_U))
    Options.Macros.push_back(A->getSpelling().str() + A->getValue());
  for (const opt::Arg *A : Args.filtered(OPT_I, OPT_isystem, OPT_force_include))
    append_values(Options.SourceArgs, A->getSpelling().str(), A->getValue());
  for (const opt::Arg *A : Args.filtered(OPT_W, OPT_w)) {
    std::string Name = A->getNumValues() ? A->getValue() : "";
    if (!isLinkerWarning(Name))
      Options.SourceArgs.push_back(A->getSpelling().str() + Name);
  }
  return Options;
}

} // namespace ptxforge
