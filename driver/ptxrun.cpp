// Runs a Rust program, or its tests, on a GPU. Only a worker process touches
// the driver, so whatever becomes of that, this one can say so.

#include "driver/runner/RunTests.h"
#include "support/Diagnostics.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace ptxforge;

static Expected<int> runModule(ArrayRef<char *> Argv, Diagnostics &Diag) {
  RunOptions Options;
  if (Error E = readRunOptions(Argv).moveInto(Options))
    return E;
  if (!Options.Answer.empty()) {
    outs() << Options.Answer;
    return 0;
  }
  Diag.Verbose = Options.Verbose;
  Image Module;
  if (Error E = Image::read(Options.Arguments.front()).moveInto(Module))
    return E;

  Worker W(std::move(Module), Options, Diag);
  Expected<bool> HasTests = W.start();
  if (!HasTests)
    return HasTests.takeError();
  if (*HasTests)
    return runTests(W, Options);
  Expected<Finish> F =
      W.run(Options.Arguments, Options.Timeout.value_or(Seconds(0)), nullptr);
  if (!F)
    return F.takeError();
  if (!F->Trouble.empty())
    Diag.error(F->Trouble);
  return F->Status;
}

int main(int Argc, char **Argv) {
  // The worker writes to the same stream, and inherits what is not yet written.
  outs().SetUnbuffered();
  errs().enable_colors(errs().has_colors() && !std::getenv("NO_COLOR"));
  Diagnostics Diag("ptxrun", errs());
  int Status = 1;
  Diag.expect(runModule({Argv, size_t(Argc)}, Diag).moveInto(Status));
  if (outs().has_error()) {
    Diag.error("cannot write to standard output: " + outs().error().message());
    outs().clear_error();
    return 1;
  }
  return Status;
}
