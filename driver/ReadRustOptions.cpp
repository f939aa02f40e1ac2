#include "driver/ReadFrontendOptions.h"

using namespace llvm;

namespace ptxforge {

RustOptions readRustOptions(const opt::ArgList &Args) {
  return {.RustcArgs = Args.getAllArgValues(OPT_Xrustc),
          .Edition = Args.getLastArgValue(OPT_edition, "2024").str(),
          .Test = Args.hasArg(OPT_test),
          .Packages = Args.getAllArgValues(OPT_package),
          .Features = Args.getAllArgValues(OPT_features),
          .AllFeatures = Args.hasArg(OPT_all_features),
          .NoDefaultFeatures = Args.hasArg(OPT_no_default_features)};
}

} // namespace ptxforge
