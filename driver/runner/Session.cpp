#include "driver/runner/Session.h"
#include "driver/runner/Jit.h"
#include "runtime/host/ptxforge_host.h"
#include "support/Diagnostics.h"
#include "target/PtxParts.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/FormatVariadic.h"
#include <thread>

using namespace llvm;
using namespace std::chrono_literals;

namespace ptxforge {

using Clock = std::chrono::steady_clock;

// As Rust, `timeout` and a shell have them.
static constexpr int PanicStatus = 101, TimeoutStatus = 124, AbortStatus = 134,
                     FaultStatus = 139;

Finish Finish::timedOut(Seconds Timeout) {
  return {.Status = TimeoutStatus,
          .Trouble = formatv("stopped after {0:f1} s", Timeout.count()).str() +
                     help("allow more with --timeout")};
}

Session::Session(Image Module, const RunOptions &Options, Diagnostics &Diag)
    : Cuda(cuda::driver()), Options(Options), Diag(Diag),
      TheImage(std::move(Module)), LastStep(Clock::now()) {}

void Session::logStep(const Twine &Step) {
  Seconds Taken = Clock::now() - std::exchange(LastStep, Clock::now());
  Diag.log(formatv("{0:f3} s: {1}", Taken.count(), Step.str()));
}

Error Session::check(cuda::Result Code, const Twine &Task) const {
  return Code == cuda::Success
             ? Error::success()
             : failure("cannot " + Task + ": " + Cuda.describe(Code));
}

int Session::attribute(int Which) const {
  int Value = 0;
  Cuda.DeviceGetAttribute(&Value, Which, Device);
  return Value;
}

Error Session::chooseDevice() {
  if (!Cuda.Problem.empty())
    return failure("cannot load the CUDA driver" +
                   note(printable(Cuda.Problem)) +
                   help("ptxrun needs an NVIDIA GPU, and its driver"));
  int Count = 0;
  if (cuda::Result Code = Cuda.Init(0); Code != cuda::NoDevice)
    if (Error E = check(Code ? Code : Cuda.DeviceGetCount(&Count),
                        "start the CUDA driver"))
      return E;
  const char *Visible = std::getenv("CUDA_VISIBLE_DEVICES");
  std::string Hidden =
      Visible ? note("CUDA_VISIBLE_DEVICES is '" + printable(Visible) + "'")
              : "";
  if (Count == 0)
    return failure("the CUDA driver finds no GPU" + Hidden);
  if (Options.Device >= static_cast<unsigned>(Count))
    return failure("there is no GPU " + Twine(Options.Device) + Hidden +
                   help("--device takes a number below " + Twine(Count)));

  char Name[256] = {};
  Cuda.DeviceGet(&Device, static_cast<int>(Options.Device));
  Cuda.DeviceGetName(Name, sizeof Name - 1, Device);
  DeviceName =
      formatv("GPU {0} ({1}, sm_{2}{3})", Options.Device, Name,
              attribute(cuda::MajorVersion), attribute(cuda::MinorVersion));
  cuda::Result Code = Cuda.DevicePrimaryCtxRetain(&Context, Device);
  return check(Code ? Code : Cuda.CtxSetCurrent(Context), "use " + DeviceName);
}

/// The driver reserves a stack for every thread that the GPU could hold, so by
/// default the stacks, like the heap, take at most a quarter of what is free.
Error Session::setLimits() {
  size_t Free = 0, Total = 0;
  if (Error E = check(Cuda.MemGetInfo(&Free, &Total), "use " + DeviceName))
    return E;
  uint64_t Holds = std::max(1, attribute(cuda::MultiprocessorCount) *
                                   attribute(cuda::ThreadsPerMultiprocessor));
  Stack = Options.Stack.value_or(
      std::clamp<uint64_t>(bit_floor(Free / 4 / Holds), 4 << 10, 64 << 10));
  Heap = Options.Heap.value_or(
      std::clamp<uint64_t>(bit_floor(Free / 4), 8 << 20, 1 << 30));
  std::string Left =
      note(DeviceName + " has " + Twine(Free >> 20) + " MiB free");
  if (cuda::Result Code = Cuda.CtxSetLimit(cuda::StackLimit, Stack))
    return failure("cannot have stacks of " + formatSize(Stack) + ": " +
                   Cuda.describe(Code) + Left +
                   note("the driver reserves one for each of " + Twine(Holds) +
                        " threads") +
                   help("lower --stack"));
  if (Cuda.MemAlloc(&HeapMemory, Heap))
    return failure(
        "cannot have a heap of " + formatSize(Heap) + Left +
        note("the stacks take " + Twine(Stack * Holds >> 20) + " MiB") +
        help("lower --heap or --stack"));
  return Error::success();
}

Error Session::refusal(cuda::Result Code, StringRef Log) const {
  std::string Built = TheImage.gpu(), Notes;
  for (StringRef Line : split(Log, '\n'))
    if (!Line.empty())
      Notes += note(printable(Line));
  int Own = attribute(cuda::MajorVersion) * 10 + attribute(cuda::MinorVersion);
  int Wanted = 0;
  StringRef Suffix = StringRef(Built).substr(3);
  Suffix.consumeInteger(10, Wanted);
  if (Code == cuda::NoBinaryForGpu || Wanted > Own ||
      (Wanted != Own && Suffix == "a"))
    return failure(TheImage.Name +
                   (Built.empty()
                        ? " has no code for "
                        : " is built for " + Built + ", and cannot run on ") +
                   DeviceName +
                   help("build it with --target-cpu=sm_" + Twine(Own) +
                        ", or choose another GPU with --device"));
  if (Code == cuda::UnsupportedPtxVersion)
    Notes += help("update the driver, or have ptxcc write a .cubin");
  return failure("cannot load " + TheImage.Name + ": " + Cuda.describe(Code) +
                 Notes);
}

Error Session::compile() {
  std::vector<std::string> Parts = cutPtx(TheImage.Bytes);
  Compiled Made;
  if (!Parts.empty()) {
    logStep("cut it into " + Twine(Parts.size()) + " parts");
    Made = compilePtx(Parts, Context);
  }
  // Messages are to name the lines of the user's file.
  if (Made.Cubin.empty())
    Made = compilePtx(TheImage.Bytes, Context);
  if (Made.Code != cuda::Success)
    return refusal(Made.Code, Made.Log);
  TheImage = {TheImage.Name, std::move(Made.Cubin)};
  return Error::success();
}

Error Session::load() {
  JitLog Log;
  if (cuda::Result Code = Cuda.ModuleLoadDataEx(
          &Module, TheImage.Bytes.c_str(), Log.Keys.size(), Log.Keys.data(),
          Log.Values.data()))
    return refusal(Code, Log.Text);
  cuda::Result Code =
      Cuda.ModuleGetFunction(&Start, Module, "__ptxforge_start");
  if (Code == cuda::NotFound)
    return failure(TheImage.Name + " has no `fn main` and no tests" +
                   help("build a crate that has a main, and std; or one with "
                        "`ptxcc --test`"));
  // A thread that has to wait for room on the GPU would never start.
  int Fit = 0;
  if (Code == cuda::Success)
    Code = Cuda.OccupancyMaxActiveBlocksPerMultiprocessor(&Fit, Start, 1, 0);
  Blocks = std::clamp<unsigned>(Fit * attribute(cuda::MultiprocessorCount), 1,
                                Options.Threads + 1);
  return check(Code ? Code : Initial.save(Module), "load " + TheImage.Name);
}

Expected<Session> Session::open(Image Module, const RunOptions &Options,
                                Diagnostics &Diag) {
  Session S(std::move(Module), Options, Diag);
  if (Error E = S.chooseDevice())
    return E;
  S.logStep("opened " + S.DeviceName);
  if (Error E = S.setLimits())
    return E;
  S.logStep("reserved stacks of " + formatSize(S.Stack) + " and a heap of " +
            formatSize(S.Heap));
  if (S.TheImage.IsText) {
    if (Error E = S.compile())
      return E;
    S.logStep("compiled " + S.TheImage.Name);
  }
  if (Error E = S.load())
    return E;
  S.logStep("loaded it, with room for " + Twine(S.Blocks - 1) + " threads");
  return S;
}

bool Session::hasTests() const {
  cuda::Address Address = 0;
  size_t Size = 0;
  return Cuda.ModuleGetGlobal(&Address, &Size, Module, "__ptxforge_tests") ==
         cuda::Success;
}

std::string Session::describeFault(cuda::Result Code) const {
  // The GPU does not tell an overflow from another bad address.
  bool MayBeStack =
      is_contained({cuda::IllegalAddress, cuda::HardwareStackError,
                    cuda::InvalidAddressSpace},
                   Code);
  return "the GPU stopped at a fault: " + Cuda.describe(Code) +
         (MayBeStack
              ? note("in safe Rust, this means that a thread's stack of " +
                     formatSize(Stack) + " ran out") +
                    help("raise it with --stack")
              : "");
}

static Finish finishOf(const ptxforge_ending &Ending, uint64_t Heap) {
  switch (Ending.kind) {
  case PTXFORGE_PANICKED:
    return {PanicStatus, true, {Ending.message, Ending.length}};
  case PTXFORGE_ABORTED:
    return {.Status = AbortStatus, .Trouble = "the program aborted"};
  case PTXFORGE_OUT_OF_MEMORY:
    return {.Status = AbortStatus,
            .Trouble = "the heap of " + formatSize(Heap) +
                       " ran out, at a request for " + utostr(Ending.number) +
                       " bytes" + help("raise it with --heap")};
  default:
    return {static_cast<int>(Ending.number)};
  }
}

/// Asks ever less often whether it is \p Over. Returns false if \p Limit
/// passes.
static bool waitUntil(function_ref<bool()> Over, Seconds Limit) {
  Clock::time_point Began = Clock::now();
  while (!Over()) {
    Seconds Waited = Clock::now() - Began;
    if (Limit > 0s && Waited > Limit)
      return false;
    std::this_thread::sleep_for(std::min<Seconds>(Waited / 16, 5ms));
  }
  return true;
}

Expected<Finish> Session::run(ArrayRef<std::string> Arguments, Seconds Timeout,
                              bool MayFollow) {
  std::vector<const char *> List;
  for (const std::string &Argument : Arguments)
    List.push_back(Argument.c_str());
  List.push_back(nullptr);
  ptxforge_host *Host = ptxforge_host_attach(Module, List.data());
  if (!Host)
    return failure(TheImage.Name + ": " + ptxforge_host_error());
  ++Runs;
  void *Parameters[] = {&Runs, &HeapMemory, &Heap};
  cuda::Result State = Cuda.LaunchKernel(Start, Blocks, 1, 1, 1, 1, 1, 0,
                                         nullptr, Parameters, nullptr);
  if (State != cuda::Success)
    return failure(
        "cannot start " + TheImage.Name + ": " + Cuda.describe(State) +
        (State == cuda::OutOfMemory ? help("lower --heap or --stack") : ""));

  auto IsIdle = [&] {
    return (State = Cuda.StreamQuery(nullptr)) != cuda::NotReady;
  };
  auto HasEnded = [&] {
    return ptxforge_host_ending(Host).kind != PTXFORGE_RUNNING;
  };
  if (!waitUntil([&] { return IsIdle() || HasEnded(); }, Timeout))
    return Finish::timedOut(Timeout);
  if (!HasEnded() && State == cuda::LaunchFailed)
    return Finish{.Status = AbortStatus,
                  .Trouble = "the program aborted: " + Cuda.describe(State)};
  if (!HasEnded())
    return Finish{.Status = FaultStatus,
                  .Trouble = State
                                 ? describeFault(State)
                                 : "the program's thread ended without a word"};
  ptxforge_ending Ending = ptxforge_host_ending(Host);
  Finish Result = finishOf(Ending, Heap);
  // Other threads end when they next wait. One that only computes never does.
  waitUntil(IsIdle, MayFollow ? 200ms : 20ms);
  // This shows what C's printf has left.
  if (State == cuda::Success)
    Cuda.CtxSynchronize();
  logStep("ran it");
  Result.MayRunAgain = MayFollow && State == cuda::Success;
  if (!Result.MayRunAgain)
    return Result;
  ptxforge_host_detach(Host);
  // Any other end may have left locks held.
  if (Ending.kind != PTXFORGE_RETURNED)
    Result.MayRunAgain = Initial.restore() == cuda::Success;
  return Result;
}

} // namespace ptxforge
