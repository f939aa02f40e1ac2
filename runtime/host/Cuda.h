// The part of the CUDA driver that is used. It is loaded at run time, so that
// nothing of CUDA is needed to build, or to be told that there is no GPU.

#ifndef PTXFORGE_RUNTIME_HOST_CUDA_H
#define PTXFORGE_RUNTIME_HOST_CUDA_H

#include <cstddef>
#include <cstdint>
#include <string>

namespace ptxforge::cuda {

/// The values of the driver's enumerations.
using Result = int;
inline constexpr Result Success = 0, OutOfMemory = 2, NoDevice = 100,
                        InvalidImage = 200, NoBinaryForGpu = 209,
                        InvalidPtx = 218, UnsupportedPtxVersion = 222,
                        NotFound = 500, NotReady = 600, IllegalAddress = 700,
                        HardwareStackError = 714, InvalidAddressSpace = 717,
                        LaunchFailed = 719;
inline constexpr int StackLimit = 0, HeapLimit = 2;
inline constexpr int MultiprocessorCount = 16, ThreadsPerMultiprocessor = 39,
                     MajorVersion = 75, MinorVersion = 76;
inline constexpr int JitErrorLog = 5, JitErrorLogSize = 6, JitSplitCompile = 34;
inline constexpr int JitInputPtx = 1;
inline constexpr unsigned HostAllocDeviceMap = 2;

/// A context, a module, a function, a stream or a link.
using Handle = void *;
using Address = uint64_t;

// NAME is the symbol, less "cu" and any SUFFIX.
#define PTXFORGE_CUDA_FUNCTIONS(X)                                             \
  X(CtxGetLimit, , size_t *, int)                                              \
  X(CtxSetCurrent, , Handle)                                                   \
  X(CtxSetLimit, , int, size_t)                                                \
  X(CtxSynchronize, , void)                                                    \
  X(DeviceGet, , int *, int)                                                   \
  X(DeviceGetAttribute, , int *, int, int)                                     \
  X(DeviceGetCount, , int *)                                                   \
  X(DeviceGetName, , char *, int, int)                                         \
  X(DevicePrimaryCtxRetain, , Handle *, int)                                   \
  X(DriverGetVersion, , int *)                                                 \
  X(GetErrorString, , Result, const char **)                                   \
  X(Init, , unsigned)                                                          \
  X(LaunchKernel, , Handle, unsigned, unsigned, unsigned, unsigned, unsigned,  \
    unsigned, unsigned, Handle, void **, void **)                              \
  X(LinkAddData, _v2, Handle, int, void *, size_t, const char *, unsigned,     \
    int *, void **)                                                            \
  X(LinkComplete, , Handle, void **, size_t *)                                 \
  X(LinkCreate, _v2, unsigned, int *, void **, Handle *)                       \
  X(LinkDestroy, , Handle)                                                     \
  X(MemAlloc, _v2, Address *, size_t)                                          \
  X(MemFreeHost, , void *)                                                     \
  X(MemGetInfo, _v2, size_t *, size_t *)                                       \
  X(MemHostAlloc, , void **, size_t, unsigned)                                 \
  X(MemHostGetDevicePointer, _v2, Address *, void *, unsigned)                 \
  X(MemcpyDtoH, _v2, void *, Address, size_t)                                  \
  X(MemcpyHtoD, _v2, Address, const void *, size_t)                            \
  X(ModuleGetFunction, , Handle *, Handle, const char *)                       \
  X(ModuleGetGlobal, _v2, Address *, size_t *, Handle, const char *)           \
  X(ModuleLoadDataEx, , Handle *, const void *, unsigned, int *, void **)      \
  X(OccupancyMaxActiveBlocksPerMultiprocessor, , int *, Handle, int, size_t)   \
  X(StreamQuery, , Handle)

struct Driver {
#define PTXFORGE_MEMBER(NAME, SUFFIX, ...)                                     \
  Result (*NAME)(__VA_ARGS__) = nullptr;
  PTXFORGE_CUDA_FUNCTIONS(PTXFORGE_MEMBER)
#undef PTXFORGE_MEMBER
  /// Why the driver could not be loaded. If empty, all functions are there.
  std::string Problem;

  std::string describe(Result Code) const;
};

/// Loads it on first use.
const Driver &driver();

} // namespace ptxforge::cuda

#endif
