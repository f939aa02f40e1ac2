// Loading PTX would compile it as a whole program, which takes more than twice
// as long as function by function. So it goes through the driver's linker.

#include "driver/runner/Jit.h"
#include "llvm/Support/ThreadPool.h"

using namespace llvm;

namespace ptxforge {
namespace {

class JitLink {
public:
  JitLink() {
    // Version 13.0 can use all cores.
    if (int Version = 0; !Cuda.DriverGetVersion(&Version) && Version >= 13000) {
      Log.Keys.push_back(cuda::JitSplitCompile);
      Log.Values.push_back(nullptr);
    }
    Code = Cuda.LinkCreate(Log.Keys.size(), Log.Keys.data(), Log.Values.data(),
                           &Link);
  }
  JitLink(const JitLink &) = delete;
  JitLink &operator=(const JitLink &) = delete;
  ~JitLink() {
    if (Link)
      Cuda.LinkDestroy(Link);
  }

  void add(std::string Ptx) {
    if (Code == cuda::Success)
      Code = Cuda.LinkAddData(Link, cuda::JitInputPtx, Ptx.data(),
                              Ptx.size() + 1, "module", 0, nullptr, nullptr);
  }

  Compiled complete() {
    void *Cubin = nullptr;
    size_t Size = 0;
    if (Code == cuda::Success)
      Code = Cuda.LinkComplete(Link, &Cubin, &Size);
    if (Code != cuda::Success)
      return {.Code = Code, .Log = Log.Text};
    return {.Cubin = {static_cast<char *>(Cubin), Size}};
  }

private:
  const cuda::Driver &Cuda = cuda::driver();
  JitLog Log;
  cuda::Handle Link = nullptr;
  cuda::Result Code;
};

} // namespace

Compiled compilePtx(ArrayRef<std::string> Parts, cuda::Handle Context) {
  // A link compiles its inputs one by one, and the driver gives out no objects.
  // But it caches them, so links that are never completed do the work first.
  if (Parts.size() > 1) {
    DefaultThreadPool Pool;
    for (const std::string &Part : Parts)
      Pool.async([&] {
        cuda::driver().CtxSetCurrent(Context);
        JitLink().add(Part);
      });
  }
  JitLink Link;
  for (const std::string &Part : Parts)
    Link.add(Part);
  return Link.complete();
}

} // namespace ptxforge
