#include "driver/runner/Together.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace ptxforge {

/// As in runtime/device/rust/std/test.rs.
static constexpr size_t HasFailed = 1U << 31;

/// A test that has failed may hold a lock for good. So the others get only as
/// long again as the launch has taken, and at least this.
static constexpr Seconds LeastGrace(2);

Expected<Crowd> runTogether(Worker &W, StringRef Module,
                            std::vector<size_t> &Waiting, unsigned Width,
                            Seconds Timeout,
                            function_ref<void(size_t)> Passed) {
  using std::chrono::steady_clock;
  std::vector<std::string> Arguments = {Module.str(), utostr(Width),
                                        W.progressPath()};
  for (size_t Index : Waiting)
    Arguments.push_back(utostr(Index));

  Crowd Result;
  MapVector<size_t, steady_clock::time_point> Running;
  size_t Started = 0, Read = 0;
  steady_clock::time_point Began = steady_clock::now();
  std::optional<Seconds> Deadline;
  bool IsStopped = false;
  auto Follow = [&](StringRef Progress) {
    steady_clock::time_point Now = steady_clock::now();
    for (; Read + 4 <= Progress.size(); Read += 4) {
      size_t Index = support::endian::read32le(Progress.data() + Read);
      if (Running.erase(Index))
        Passed(Index);
      else if (Running.erase(Index ^ HasFailed))
        Result.Failed.push_back(Index ^ HasFailed);
      else if (Started < Waiting.size() && Index == Waiting[Started])
        Running[Waiting[Started++]] = Now;
    }
    Seconds Taken = Now - Began;
    if (!Deadline && !Result.Failed.empty())
      Deadline = Taken + std::max(Taken, LeastGrace);
    // While one still has time, stopping would only lose its work.
    IsStopped = (Deadline && Taken > *Deadline) ||
                (Timeout > Seconds(0) && !Running.empty() &&
                 Now - Running.back().second > Timeout);
    return !IsStopped;
  };
  Expected<Finish> F = W.run(Arguments, Seconds(0), &Result.Output, Follow);
  if (!F)
    return F.takeError();
  if (!F->Trouble.empty())
    Result.Output += "error: " + F->Trouble + "\n";
  if (Started == 0)
    return failure("cannot run the tests of " + printable(Module) +
                   " side by side" + note(printable(Result.Output)));
  Waiting.erase(Waiting.begin(), Waiting.begin() + ptrdiff_t(Started));
  if (IsStopped && Deadline) {
    auto Unfinished = make_first_range(Running);
    Waiting.insert(Waiting.begin(), Unfinished.begin(), Unfinished.end());
    return Result;
  }
  Result.IsOverdue = IsStopped;
  append_range(Result.Running, make_first_range(reverse(Running)));
  return Result;
}

} // namespace ptxforge
