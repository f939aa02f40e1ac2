// What cudarc and cuda.core ask for, beyond what ptxrun does. All work runs in
// the order of its calls, so streams and events are only numbers.

#include "test/tools/cpu_driver/Driver.h"
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <map>
#include <vector>

using namespace ptxforge::cuda;

namespace {

struct Library {
  std::string Image;
  std::map<Handle, Module *> Modules = {};
};

struct Event {
  /// The name of the stream that has recorded it, if any has.
  std::string Stream;
};

/// The context of GPU i is &Gpus[i].
char Gpus[8];
thread_local Handle Contexts[16];
thread_local unsigned Depth;

} // namespace

void ptxforge::cuda::logCall(const std::string &Line) {
  if (std::getenv("CPU_DRIVER_LOG")) {
    std::puts(Line.c_str());
    std::fflush(stdout);
  }
}

std::string ptxforge::cuda::nameOf(Handle Stream) {
  return "stream " +
         std::to_string(Stream ? reinterpret_cast<uintptr_t>(Stream) : 1);
}

/// Once all work is done.
static Result copyLater(void *To, const void *From, size_t Size) {
  Result Fault = cuCtxSynchronize();
  if (!Fault && Size)
    std::memcpy(To, From, Size);
  return Fault;
}

// NOLINTBEGIN(readability-identifier-naming): these are the driver's names.
extern "C" {

Result cuGetProcAddress_v2(const char *Name, void **Found, int, uint64_t,
                           int *IsMissing) {
  static void *const Own = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  *Found = dlsym(Own, (std::string(Name) + "_v2").c_str());
  if (!*Found)
    *Found = dlsym(Own, Name);
  // cuda.core wants every function to be there.
  Result (*NotSupported)() = [] { return 801; };
  if (!*Found)
    *Found = reinterpret_cast<void *>(NotSupported);
  if (IsMissing)
    *IsMissing = 0;
  return Success;
}

Result cuGetErrorName(Result, const char **Name) {
  *Name = "CUDA_ERROR";
  return Success;
}

Result cuDevicePrimaryCtxRetain(Handle *Context, int Device) {
  *Context = &Gpus[Device];
  return Success;
}

Result cuDevicePrimaryCtxRelease_v2(int) { return Success; }

Result cuCtxGetCurrent(Handle *Context) {
  *Context = Contexts[Depth];
  return Success;
}

Result cuCtxSetCurrent(Handle Context) {
  Contexts[Depth] = Context;
  return Success;
}

Result cuCtxPushCurrent_v2(Handle Context) {
  Contexts[++Depth] = Context;
  return Success;
}

Result cuCtxPopCurrent_v2(Handle *Context) {
  if (Context)
    *Context = Contexts[Depth];
  --Depth;
  return Success;
}

Result cuCtxGetDevice(int *Device) {
  if (!Contexts[Depth])
    return InvalidContext;
  *Device = static_cast<int>(static_cast<char *>(Contexts[Depth]) - Gpus);
  return Success;
}

Result cuStreamCreate(uintptr_t *Stream, unsigned) {
  static std::atomic<uintptr_t> Next = 3;
  *Stream = Next++;
  return Success;
}

Result cuStreamDestroy_v2(Handle) { return Success; }
Result cuStreamSynchronize(Handle) { return cuCtxSynchronize(); }
Result cuStreamGetCtx(Handle, Handle *Context) {
  return cuCtxGetCurrent(Context);
}

Result cuStreamWaitEvent(Handle Stream, Event *E, unsigned) {
  if (!E->Stream.empty() && E->Stream != nameOf(Stream))
    logCall(nameOf(Stream) + " waits for " + E->Stream);
  return Success;
}

Result cuEventCreate(Event **New, unsigned) {
  *New = new Event;
  return Success;
}

Result cuEventRecord(Event *E, Handle Stream) {
  E->Stream = nameOf(Stream);
  return Success;
}

Result cuEventDestroy_v2(Event *E) {
  delete E;
  return Success;
}

Result cuMemAllocAsync(void **Memory, size_t Size, Handle) {
  *Memory = nullptr;
  return Size ? cuMemAlloc_v2(Memory, Size) : Success;
}

Result cuMemFreeAsync(void *, Handle) { return Success; }

Result cuMemsetD8Async(void *Memory, unsigned char Byte, size_t Size, Handle) {
  return copyLater(Memory, std::vector(Size, Byte).data(), Size);
}

Result cuMemcpyHtoDAsync_v2(void *To, const void *From, size_t Size, Handle) {
  return copyLater(To, From, Size);
}

Result cuMemcpyDtoHAsync_v2(void *To, const void *From, size_t Size, Handle) {
  return copyLater(To, From, Size);
}

/// Only the GPU is ever asked for.
Result cuPointerGetAttribute(int *Device, int, void *) {
  *Device = 0;
  return Success;
}

/// All memory is plain memory of GPU 0.
Result cuPointerGetAttributes(unsigned Count, const int *Which, int **Values,
                              void *) {
  constexpr int MemoryType = 2, OfDevice = 2;
  for (unsigned Index = 0; Index < Count; ++Index)
    *Values[Index] = Which[Index] == MemoryType ? OfDevice : 0;
  return Success;
}

Result cuModuleLoadData(Module **New, const void *Image) {
  return loadModule(New, Image);
}

Result cuModuleUnload(Module *) { return cuCtxSynchronize(); }

Result cuLibraryLoadData(Library **New, const char *Text, int *, void **,
                         unsigned, int *, void **, unsigned) {
  *New = new Library{Text};
  return Success;
}

Result cuLibraryGetModule(Module **Found, Library *L) {
  if (!Contexts[Depth])
    return InvalidContext;
  Module *&Own = L->Modules[Contexts[Depth]];
  Result Code = Own ? Success : loadModule(&Own, L->Image.c_str());
  *Found = Own;
  return Code;
}

Result cuLibraryUnload(Library *) { return Success; }

/// Every kernel has registers for 512 threads, and up to 64 KiB of shared
/// memory.
Result cuFuncGetAttribute(int *Value, int Which, Function *F) {
  constexpr int MaxThreads = 0;
  *Value = Which == MaxThreads ? 512 : F->SharedBytes;
  return Success;
}

Result cuFuncSetAttribute(Function *F, int Which, int Value) {
  constexpr int DynamicShared = 8;
  if (Which != DynamicShared)
    return Success;
  if (Value > 64 << 10)
    return InvalidValue;
  F->SharedBytes = Value;
  return Success;
}

/// There is no copy engine, so a map only records what it was made of.
Result cuTensorMapEncodeTiled(uint64_t *Map, int Element, unsigned Rank,
                              void *Address, const uint64_t *Sizes,
                              const uint64_t *Strides, const uint32_t *Box,
                              const uint32_t *Steps, int Interleave,
                              int Swizzle, int, int Fill) {
  if (Rank > 3 || Interleave || Fill)
    return InvalidValue;
  std::fill_n(Map, 16, 0);
  *Map++ = reinterpret_cast<uintptr_t>(Address);
  *Map++ = Element;
  *Map++ = Swizzle;
  for (unsigned Axis = 0; Axis < Rank; ++Axis) {
    *Map++ = Sizes[Axis];
    *Map++ = Axis ? Strides[Axis - 1] : 0;
    *Map++ = Box[Axis];
    *Map++ = Steps[Axis];
  }
  return Success;
}
}
// NOLINTEND(readability-identifier-naming)
