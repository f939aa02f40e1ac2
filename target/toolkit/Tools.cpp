#include "target/toolkit/Tools.h"
#include "support/Checksums.h"
#include "support/Diagnostics.h"
#include "support/LinkCache.h"
#include "support/Process.h"
#include "support/Progress.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace ptxforge {

/// Empty if an argument may name a file, which the key would not cover.
static std::string keyOfRun(const ToolRun &Run, StringRef ProgramSum) {
  std::vector<StringRef> Inputs = {Run.Name, ProgramSum};
  for (StringRef Arg : Run.Args) {
    if (Arg.contains('/'))
      return "";
    Inputs.push_back(Arg);
  }
  for (const OutputFile &File : Run.Inputs)
    append_values(Inputs, File.Path, File.Contents);
  return LinkCache::keyOf(Inputs);
}

static Error runInScratch(ToolRun &Run, const std::string &Program,
                          Diagnostics &Diag) {
  Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  for (OutputFile &File : Run.Inputs)
    File.Path = Scratch->file(File.Path);
  if (Error E = writeFiles(std::exchange(Run.Inputs, {})))
    return E;

  Command Cmd{.Args = {absolutePath(Program)},
              .Env = {"TMPDIR=" + Scratch->path()},
              .Folder = Scratch->path()};
  append_range(Cmd.Args, Run.Args);
  Diag.log(Cmd.str());
  Expected<Outcome> Done = run(Cmd);
  if (!Done)
    return Done.takeError();
  Run.Log = Done->Output + Done->Errors;
  auto Bytes = expectedToOptional(readFile(Scratch->file(Run.ProductName)));
  if (!Bytes || Done->Status != 0)
    return Error::success();
  if (!Run.IsWhole((*Bytes)->getBuffer()))
    return failure(Run.Program + " wrote a " +
                   sys::path::extension(Run.ProductName).drop_front() +
                   " that is cut short or corrupt" +
                   help("make room in " +
                        printable(sys::path::parent_path(Scratch->path())) +
                        ", or name another temporary folder in TMPDIR"));
  Run.Product = (*Bytes)->getBuffer().str();
  return Error::success();
}

Error Tools::run(MutableArrayRef<ToolRun> Runs) const {
  if (Runs.empty())
    return Error::success();
  StringRef Name = Runs.front().Name;
  TimeTraceScope Timer(Name);
  std::optional<std::string> Program = Cuda.findProgram(Name);
  if (!Program)
    return failure("cannot find " + Name + ", which this output needs" +
                   Cuda.advice());
  std::string ProgramSum = stampOfFile(*Program);

  std::vector<std::string> Faults(Runs.size());
  std::atomic<size_t> Hits = 0;
  auto Do = [&](size_t Index) {
    ToolRun &Run = Runs[Index];
    assert(Run.Name == Name && "the runs are of one program");
    Run.Program = printable(*Program);
    std::string Key = Cache.isOn() ? keyOfRun(Run, ProgramSum) : "";
    if (auto Kept = Key.empty() ? std::nullopt : Cache.load(Key)) {
      Run.Product = std::move(Kept->front());
      Run.Log = std::move(Kept->back());
      ++Hits;
    } else if (InterruptGuard::interrupted()) {
      Faults[Index] = "interrupted";
    } else if (Error E = runInScratch(Run, *Program, Diag)) {
      Faults[Index] = toString(std::move(E));
    } else if (Run.Product && !Key.empty()) {
      Cache.store(Key, {*Run.Product, Run.Log});
    }
    Progress::finishPart();
  };

  InterruptGuard Guard;
  if (Threads == 1 || Runs.size() == 1) {
    for_each(seq(Runs.size()), Do);
  } else {
    DefaultThreadPool Pool(hardware_concurrency(Threads));
    for (size_t Index : seq(Runs.size()))
      Pool.async(Do, Index);
  }
  if (Cache.isOn())
    Diag.log(Name + ": " + Twine(Hits.load()) + " of " + Twine(Runs.size()) +
             " runs were in the cache");
  for (const std::string &Fault : Faults)
    if (!Fault.empty())
      return failure(Fault);
  return Error::success();
}

} // namespace ptxforge
