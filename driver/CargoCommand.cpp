#include "driver/CargoCommand.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

using namespace llvm;

namespace ptxforge {

const char CargoCommandHelp[] =
    R"(Builds, runs and tests a package on the GPU, with std

usage: cargo ptx COMMAND [--target-cpu=GPU] [cargo's options] [-- ARG...]

  new PATH            make a package of kernels, and a host that launches them
  run                 run a binary or an example, with ptxrun
  test                run the tests, with ptxrun
  build, check, ...   any other command of cargo that takes --target

  --target-cpu=GPU    such as sm_90 (default: this machine's, else sm_70)
  --cache-dir=DIR     keep Rust's libraries in DIR

PTXRUN_OPTIONS holds options for ptxrun, such as --timeout=10.
)";

CargoCommandLine splitCargoCommandLine(ArrayRef<char *> Argv) {
  CargoCommandLine Line{{Argv.consume_front()}, {}};
  // cargo passes the name of the subcommand.
  if (!Argv.empty() && StringRef(Argv.front()) == "ptx")
    Argv = Argv.drop_front();
  while (!Argv.empty() && StringRef(Argv.front()) != "--") {
    char *Word = Argv.consume_front();
    StringRef Name = StringRef(Word).split('=').first;
    if (Line.Cargos.empty() && is_contained({"--version", "-V"}, Name)) {
      Line.Ours.push_back(Word);
    } else if (!is_contained({"--target-cpu", "--cache-dir"}, Name)) {
      Line.Cargos.emplace_back(Word);
    } else {
      Line.Ours.push_back(Word);
      if (Name == Word && !Argv.empty())
        Line.Ours.push_back(Argv.consume_front());
    }
  }
  if (Line.Cargos.empty() || Line.Cargos.front() == "help" ||
      Line.Cargos.front().starts_with('-'))
    Line.Cargos.clear();
  else
    append_range(Line.Cargos, Argv);
  return Line;
}

} // namespace ptxforge
