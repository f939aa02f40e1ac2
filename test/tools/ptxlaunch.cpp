// usage: ptxlaunch MODULE KERNEL BLOCKS THREADS [alone]
//
// A launcher as a user would write one, at the driver's default limits. It
// passes the kernel the number of threads, and attaches the host library unless
// `alone`.

#include "runtime/host/Cuda.h"
#include "runtime/host/ptxforge_host.h"
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

using namespace ptxforge;

static void check(cuda::Result Code) {
  if (Code == cuda::Success)
    return;
  std::printf("failed: %s\n", cuda::driver().describe(Code).c_str());
  std::fflush(stdout);
  std::_Exit(1);
}

int main(int Argc, char **Argv) {
  const cuda::Driver &Cuda = cuda::driver();
  if (Argc < 5 || !Cuda.Problem.empty())
    return 2;
  std::stringstream Image;
  Image << std::ifstream(Argv[1]).rdbuf();
  // These last as long as the process, and are no leak.
  static cuda::Handle Context = nullptr, Module = nullptr, Kernel = nullptr;
  check(Cuda.Init(0));
  check(Cuda.DevicePrimaryCtxRetain(&Context, 0));
  check(Cuda.CtxSetCurrent(Context));
  // Version 13.0 can compile the kernels side by side.
  int Version = 0, Option = cuda::JitSplitCompile;
  void *AllCores = nullptr;
  check(Cuda.DriverGetVersion(&Version));
  check(Cuda.ModuleLoadDataEx(&Module, Image.str().c_str(), Version >= 13000,
                              &Option, &AllCores));
  check(Cuda.ModuleGetFunction(&Kernel, Module, Argv[2]));

  ptxforge_host *Host = nullptr;
  if (Argc == 5) {
    Host = ptxforge_host_attach(Module, Argv + 2);
    if (!Host) {
      std::printf("failed: %s\n", ptxforge_host_error());
      return 1;
    }
  }
  unsigned Blocks = std::stoi(Argv[3]), Threads = std::stoi(Argv[4]);
  unsigned All = Blocks * Threads;
  void *Parameters[] = {&All};
  check(Cuda.LaunchKernel(Kernel, Blocks, 1, 1, Threads, 1, 1, 0, nullptr,
                          Parameters, nullptr));
  cuda::Result Code = Cuda.CtxSynchronize();
  if (Host)
    if (ptxforge_ending End = ptxforge_host_ending(Host);
        End.kind != PTXFORGE_RUNNING)
      std::printf("ended: %d %lld %.*s\n", End.kind, End.number,
                  static_cast<int>(End.length), End.message);
  ptxforge_host_detach(Host);
  check(Code);
  return 0;
}
