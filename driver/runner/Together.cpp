#include "driver/runner/Together.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace ptxforge {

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
  auto Follow = [&](StringRef Progress) {
    for (; Read + 4 <= Progress.size(); Read += 4) {
      size_t Index = support::endian::read32le(Progress.data() + Read);
      if (Running.erase(Index))
        Passed(Index);
      else if (Started < Waiting.size() && Index == Waiting[Started])
        Running[Waiting[Started++]] = steady_clock::now();
    }
    // While one still has time, stopping would only lose its work.
    Result.IsOverdue = Timeout > Seconds(0) && !Running.empty() &&
                       steady_clock::now() - Running.back().second > Timeout;
    return !Result.IsOverdue;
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
  append_range(Result.Running, make_first_range(reverse(Running)));
  return Result;
}

} // namespace ptxforge
