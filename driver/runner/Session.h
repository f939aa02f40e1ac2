// A program on a GPU: the context, the module, and its launches.

#ifndef PTXFORGE_DRIVER_RUNNER_SESSION_H
#define PTXFORGE_DRIVER_RUNNER_SESSION_H

#include "driver/runner/Image.h"
#include "driver/runner/RunOptions.h"
#include "driver/runner/Statics.h"
#include "runtime/host/Cuda.h"

namespace ptxforge {

class Diagnostics;

/// How one run of a program ended.
struct Finish {
  /// As a process on the host would have.
  int Status = 0;
  bool HasPanicked = false;
  /// A panic's message.
  std::string Panic = {};
  /// What the program could not say itself, such as a fault; or empty.
  std::string Trouble = {};
  /// If not, the context is broken or busy, and only a new process can go on.
  bool MayRunAgain = false;

  static Finish timedOut(Seconds Timeout);
};

/// It frees nothing, since it may be left with a kernel that never ends. The
/// process's end does that.
class Session {
public:
  static llvm::Expected<Session> open(Image Module, const RunOptions &Options,
                                      Diagnostics &Diag);

  bool hasTests() const;
  /// Machine code by now, if it came as PTX.
  const Image &image() const { return TheImage; }

  /// Runs `main`. If a further run \p MayFollow, waits for the GPU to be idle.
  llvm::Expected<Finish> run(llvm::ArrayRef<std::string> Arguments,
                             Seconds Timeout, bool MayFollow);

private:
  Session(Image Module, const RunOptions &Options, Diagnostics &Diag);

  llvm::Error chooseDevice();
  llvm::Error setLimits();
  llvm::Error compile();
  llvm::Error load();
  llvm::Error refusal(cuda::Result Code, llvm::StringRef Log) const;
  llvm::Error check(cuda::Result Code, const llvm::Twine &Task) const;
  std::string describeFault(cuda::Result Code) const;
  int attribute(int Which) const;
  void logStep(const llvm::Twine &Step);

  const cuda::Driver &Cuda;
  const RunOptions &Options;
  Diagnostics &Diag;
  Image TheImage;
  int Device = 0;
  /// Such as "GPU 0 (NVIDIA H100, sm_90)".
  std::string DeviceName;
  uint64_t Stack = 0, Heap = 0;
  /// The program divides it, and starts afresh with its statics.
  cuda::Address HeapMemory = 0;
  cuda::Handle Context = nullptr;
  cuda::Handle Module = nullptr;
  cuda::Handle Start = nullptr;
  Statics Initial;
  unsigned Blocks = 0;
  uint32_t Runs = 0;
  std::chrono::steady_clock::time_point LastStep;
};

} // namespace ptxforge

#endif
