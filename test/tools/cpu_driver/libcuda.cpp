// Stands in for the CUDA driver where there is no GPU, so that ptxrun and the
// host library can be tested as they are. It takes linked IR in place of PTX,
// and a shared library in place of a cubin, and runs each GPU thread on a CPU
// thread.
//
// It cannot show that a GPU's stacks are private, that a warp's threads wait
// for each other, or what the backend and ptxas do. CPU_DRIVER_GPUS is the
// number of GPUs. With CPU_DRIVER_IDLE, a launch does nothing.

#include "test/tools/cpu_driver/Driver.h"
#include <array>
#include <atomic>
#include <chrono>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <malloc.h>
#include <map>
#include <pthread.h>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>
#include <vector>

using namespace ptxforge::cuda;

struct ptxforge::cuda::Module {
  int File;
  void *Library;
  Handle Context = nullptr;
  std::map<std::string, Function> Functions = {};
};

namespace {

using Extents = std::array<unsigned, 3>;

struct Thread {
  void (*Kernel)(void **);
  void **Parameters;
  Extents Index, Count, Block, Blocks;
  sigjmp_buf End = {};
  pthread_t Handle = {};
};

struct Link {
  char *Log;
  size_t LogSize;
  std::string Product = {};
};

constexpr size_t MemoryBytes = size_t(8) << 30;
constexpr int Multiprocessors = 4, BlocksThatFit = 8;

size_t Limits[] = {1 << 10, 0, 8 << 20};
std::atomic<size_t> HeapInUse;
std::atomic<Result> Fault;
/// The threads that have not ended; those yet to read their parameters.
std::atomic<unsigned> Running, Starting;
std::vector<Thread> Threads;
thread_local Thread *Self;

} // namespace

[[noreturn]] static void endThread(Result Why) {
  if (Why != Success)
    Fault = Why;
  siglongjmp(Self->End, 1); // NOLINT(modernize-avoid-setjmp-longjmp)
}

static void onFault(int Signal) {
  if (!Self)
    abort();
  endThread(Signal == SIGILL ? LaunchFailed : IllegalAddress);
}

static void *runThread(void *Own) {
  Self = static_cast<Thread *>(Own);
  std::vector<char> Spare(64 << 10);
  stack_t ForSignals = {Spare.data(), 0, Spare.size()}, Before = {};
  sigaltstack(&ForSignals, &Before);
  if (!sigsetjmp(Self->End, 1)) // NOLINT(modernize-avoid-setjmp-longjmp)
    Self->Kernel(Self->Parameters);
  sigaltstack(&Before, nullptr);
  --Running;
  return nullptr;
}

static int memoryFile(const void *Bytes, size_t Size) {
  int File = memfd_create("module", 0);
  if (write(File, Bytes, Size) != static_cast<ssize_t>(Size))
    abort();
  return File;
}

static std::string pathOf(int File) {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(File);
}

// NOLINTBEGIN(readability-identifier-naming): these are the driver's names.
extern "C" {

// What compile.py makes of the GPU's instructions and the driver's functions.

#define PTXFORGE_REGISTERS(NAME, MEMBER)                                       \
  unsigned cpu_read_ptx_sreg_##NAME##_x() { return Self->MEMBER[0]; }          \
  unsigned cpu_read_ptx_sreg_##NAME##_y() { return Self->MEMBER[1]; }          \
  unsigned cpu_read_ptx_sreg_##NAME##_z() { return Self->MEMBER[2]; }
PTXFORGE_REGISTERS(tid, Index)
PTXFORGE_REGISTERS(ntid, Count)
PTXFORGE_REGISTERS(ctaid, Block)
PTXFORGE_REGISTERS(nctaid, Blocks)

void cpu_started() { --Starting; }
int64_t cpu_read_ptx_sreg_globaltimer() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}
void cpu_membar_sys() { std::atomic_thread_fence(std::memory_order_seq_cst); }
void cpu_exit() { endThread(Success); }

/// There are far fewer cores than threads, so the long naps are made longer.
void cpu_nanosleep(unsigned Nanoseconds) {
  if (Fault)
    endThread(Success);
  if (Nanoseconds < 100)
    std::this_thread::yield();
  else
    std::this_thread::sleep_for(std::chrono::nanoseconds(Nanoseconds * 200));
}

void *cpu_malloc(size_t Size) {
  if (Size > Limits[HeapLimit] || HeapInUse + Size > Limits[HeapLimit])
    return nullptr;
  void *Block = malloc(Size);
  HeapInUse += malloc_usable_size(Block);
  return Block;
}

void cpu_free(void *Block) {
  HeapInUse -= malloc_usable_size(Block);
  free(Block);
}

/// The device crate's formats start with a `%s`, and have no other.
int cpu_vprintf(const char *Format, const char *const *Values) {
  if (std::strncmp(Format, "%s", 2) != 0 || std::strchr(Format + 2, '%'))
    abort();
  std::printf("%s%s", *Values, Format + 2);
  return std::fflush(stdout);
}

void cpu_assertfail(const char *Text) {
  constexpr Result Assert = 710;
  std::fprintf(stderr, "Assertion `%s` failed.\n", Text);
  endThread(Assert);
}

// The driver.

Result cuDeviceGetCount(int *Count) {
  const char *Given = std::getenv("CPU_DRIVER_GPUS");
  *Count = Given ? std::stoi(Given) : 1;
  return Success;
}

Result cuInit(unsigned) {
  struct sigaction Action = {};
  Action.sa_handler = onFault;
  Action.sa_flags = SA_ONSTACK;
  for (int Signal : {SIGSEGV, SIGBUS, SIGILL})
    sigaction(Signal, &Action, nullptr);
  int Count = 0;
  cuDeviceGetCount(&Count);
  return Count ? Success : NoDevice;
}

Result cuDriverGetVersion(int *Version) {
  *Version = 13000;
  return Success;
}

Result cuGetErrorString(Result Code, const char **Text) {
  *Text = Code == IllegalAddress ? "an illegal memory access was encountered"
                                 : "it failed";
  return Success;
}

Result cuDeviceGet(int *Device, int Index) {
  *Device = Index;
  return Success;
}

Result cuDeviceGetName(char *Name, int Size, int) {
  std::snprintf(Name, Size, "a CPU");
  return Success;
}

Result cuDeviceGetAttribute(int *Value, int Which, int) {
  constexpr int HasMemoryPools = 115;
  *Value = Which == HasMemoryPools             ? 1
           : Which == MultiprocessorCount      ? Multiprocessors
           : Which == ThreadsPerMultiprocessor ? 2048
           : Which == MajorVersion             ? 9
                                               : 0;
  return Success;
}

Result cuOccupancyMaxActiveBlocksPerMultiprocessor(int *Count, Handle, int,
                                                   size_t) {
  *Count = BlocksThatFit;
  return Success;
}

Result cuCtxGetLimit(size_t *Value, int Which) {
  *Value = Limits[Which];
  return Success;
}

Result cuCtxSetLimit(int Which, size_t Value) {
  Limits[Which] = Value;
  return Success;
}

Result cuMemGetInfo_v2(size_t *Free, size_t *Total) {
  *Free = *Total = MemoryBytes;
  return Success;
}

Result cuMemAlloc_v2(void **Memory, size_t Size) {
  if (Size > MemoryBytes)
    return OutOfMemory;
  *Memory = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return *Memory == MAP_FAILED ? OutOfMemory : Success;
}

Result cuMemHostAlloc(void **Memory, size_t Size, unsigned) {
  return posix_memalign(Memory, 4096, Size) ? OutOfMemory : Success;
}

Result cuMemFreeHost(void *Memory) {
  if (!Running)
    free(Memory);
  return Fault;
}

Result cuMemHostGetDevicePointer_v2(void **Mapped, void *Memory, unsigned) {
  *Mapped = Memory;
  return Success;
}

Result cuMemcpyDtoH_v2(void *To, const void *From, size_t Size) {
  std::memcpy(To, From, Size);
  return Fault;
}

Result cuMemcpyHtoD_v2(void *To, const void *From, size_t Size) {
  return cuMemcpyDtoH_v2(To, From, Size);
}

Result cuLinkCreate_v2(unsigned, int *, void **Values, Link **New) {
  *New = new Link{static_cast<char *>(Values[0]),
                  reinterpret_cast<size_t>(Values[1])};
  return Success;
}

Result cuLinkAddData_v2(Link *L, int, const char *Text, size_t Size,
                        const char *, unsigned, int *, void **) {
  if (!std::strstr(Text, "target triple")) {
    std::snprintf(L->Log, L->LogSize, "this driver takes IR\n");
    return InvalidPtx;
  }
  Dl_info Here = {};
  dladdr(&Threads, &Here);
  int Source = memoryFile(Text, Size - 1), Product = memoryFile("", 0);
  std::string Command = "python3 '" CPU_DRIVER_COMPILE "' " + pathOf(Source) +
                        " " + pathOf(Product) + " '" + Here.dli_fname + "'";
  // NOLINTNEXTLINE(bugprone-command-processor): all words are our own.
  bool HasFailed = std::system(Command.c_str()) != 0;
  L->Product.resize(lseek(Product, 0, SEEK_END));
  HasFailed |= pread(Product, L->Product.data(), L->Product.size(), 0) <= 0;
  close(Source);
  close(Product);
  return HasFailed ? InvalidPtx : Success;
}

Result cuLinkComplete(Link *L, void **Bytes, size_t *Size) {
  *Bytes = L->Product.data();
  *Size = L->Product.size();
  return Success;
}

Result cuLinkDestroy(Link *L) {
  delete L;
  return Success;
}

Result cuModuleLoadDataEx(Module **New, const void *Image, unsigned, int *,
                          void **) {
  Elf64_Ehdr Header = {};
  std::memcpy(&Header, Image, sizeof Header);
  if (std::memcmp(Image, ELFMAG, SELFMAG) != 0 || Header.e_machine == EM_CUDA)
    return NoBinaryForGpu;
  int File =
      memoryFile(Image, Header.e_shoff + Header.e_shnum * sizeof(Elf64_Shdr));
  *New = new Module{File, dlopen(pathOf(File).c_str(), RTLD_NOW)};
  cuCtxGetCurrent(&(*New)->Context);
  return (*New)->Library ? Success : InvalidImage;
}

Result cuModuleGetFunction(Function **Found, Module *M, const char *Name) {
  void *Entry = dlsym(M->Library, (std::string("launch.") + Name).c_str());
  if (!Entry)
    return NotFound;
  *Found = &M->Functions
                .try_emplace(
                    Name, Function{reinterpret_cast<void (*)(void **)>(Entry),
                                   Name, M->Context})
                .first->second;
  return Success;
}

Result cuModuleGetGlobal_v2(void **Variable, size_t *Size, Module *M,
                            const char *Name) {
  *Variable = dlsym(M->Library, Name);
  Dl_info Unused = {};
  void *Symbol = nullptr;
  if (!*Variable || !dladdr1(*Variable, &Unused, &Symbol, RTLD_DL_SYMENT))
    return NotFound;
  *Size = static_cast<Elf64_Sym *>(Symbol)->st_size;
  return Success;
}

Result cuCtxSynchronize() {
  for (Thread &T : Threads)
    pthread_join(T.Handle, nullptr);
  Threads.clear();
  return Fault;
}

Result cuStreamQuery(Handle) {
  return Fault ? Fault.load() : (Running ? NotReady : Success);
}

Result cuLaunchKernel(Function *F, unsigned GridX, unsigned GridY,
                      unsigned GridZ, unsigned X, unsigned Y, unsigned Z,
                      unsigned Shared, Handle Stream, void **Parameters,
                      void **) {
  static const bool IsIdle = std::getenv("CPU_DRIVER_IDLE");
  Handle Context = nullptr;
  cuCtxGetCurrent(&Context);
  if (Context != F->Context)
    return Context ? InvalidHandle : InvalidContext;
  unsigned Blocks = GridX * GridY * GridZ, Count = X * Y * Z;
  if (!Blocks || !Count || Shared > static_cast<unsigned>(F->SharedBytes))
    return InvalidValue;
  if (IsIdle)
    return Success;
  if (Result Earlier = cuCtxSynchronize())
    return Earlier;
  logCall(nameOf(Stream) + " runs " + F->Name + " on " +
          std::to_string(Blocks) + " blocks of " + std::to_string(Count));
  for (unsigned B = 0; B < Blocks; ++B)
    for (unsigned I = 0; I < Count; ++I)
      Threads.push_back({F->Entry,
                         Parameters,
                         {I % X, I / X % Y, I / X / Y},
                         {X, Y, Z},
                         {B % GridX, B / GridX % GridY, B / GridX / GridY},
                         {GridX, GridY, GridZ}});
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  // The CPU's own library needs room too.
  pthread_attr_setstacksize(&Attributes, 4 * Limits[StackLimit] + (256 << 10));
  Running = Starting = Threads.size();
  for (Thread &T : Threads)
    if (pthread_create(&T.Handle, &Attributes, runThread, &T))
      abort();
  pthread_attr_destroy(&Attributes);
  while (Starting)
    std::this_thread::yield();
  return Success;
}

Result cuLaunchCooperativeKernel(Function *F, unsigned GridX, unsigned GridY,
                                 unsigned GridZ, unsigned X, unsigned Y,
                                 unsigned Z, unsigned Shared, Handle Stream,
                                 void **Parameters) {
  constexpr Result TooLarge = 720;
  if (GridX * GridY * GridZ > Multiprocessors * BlocksThatFit)
    return TooLarge;
  logCall("all blocks at once");
  return cuLaunchKernel(F, GridX, GridY, GridZ, X, Y, Z, Shared, Stream,
                        Parameters, nullptr);
}
}
// NOLINTEND(readability-identifier-naming)

Result ptxforge::cuda::loadModule(Module **New, const void *Image) {
  const auto *Text = static_cast<const char *>(Image);
  Link L{nullptr, 0};
  if (Result Refused = cuLinkAddData_v2(&L, 0, Text, std::strlen(Text) + 1, "",
                                        0, nullptr, nullptr))
    return Refused;
  return cuModuleLoadDataEx(New, L.Product.data(), 0, nullptr, nullptr);
}
