// The library's interface: gives a module its ports, and a Server for them,
// and a record for its panics.

#include "runtime/host/Cuda.h"
#include "runtime/host/Server.h"
#include <memory>
#include <mutex>
#include <optional>

using namespace ptxforge;
using namespace ptxforge::host;

namespace {
/// Pinned memory that a module has been offered.
struct Offer {
  /// Of the module's Link.
  cuda::Address Address = 0;
  void *Memory = nullptr;
  /// What the Link was before.
  Link Original = {};
};
} // namespace

struct ptxforge_host {
  Offer Ports, Panics;
  std::optional<Server> Serving;
  mutable std::once_flag PanicIsRead;
  mutable std::string Panic;
};

/// What a panic that formats a float needs, with room to spare. The driver's
/// default is 1 KiB, and it cannot see through the calls of `dyn`.
static constexpr size_t LeastStackBytes = 4 << 10;

static thread_local std::string LastError;

static bool succeeded(cuda::Result Code, const char *Task) {
  if (Code != cuda::Success)
    LastError =
        std::string("cannot ") + Task + ": " + cuda::driver().describe(Code);
  return Code == cuda::Success;
}

/// If \p Module has a Link called \p Name, points it to \p Count new objects.
template <typename T>
static bool offer(Offer &Made, void *Module, const char *Name, size_t Count) {
  const cuda::Driver &Cuda = cuda::driver();
  size_t Size = 0;
  cuda::Result Found = Cuda.ModuleGetGlobal(&Made.Address, &Size, Module, Name);
  if (Found == cuda::NotFound)
    return true;
  Link Offered = {};
  if (!succeeded(Found, "read the module") ||
      !succeeded(Cuda.MemcpyDtoH(&Offered, Made.Address,
                                 std::min(Size, sizeof Offered)),
                 "read the module"))
    return false;
  if (Offered.Version != ProtocolVersion || Size != sizeof Offered) {
    LastError = "the module calls its host in version " +
                std::to_string(Offered.Version) + " of the protocol, not " +
                std::to_string(ProtocolVersion) +
                "; build it with this release of ptxforge";
    return false;
  }
  Made.Original = Offered;
  if (!succeeded(Cuda.MemHostAlloc(&Made.Memory, Count * sizeof(T),
                                   cuda::HostAllocDeviceMap),
                 "allocate pinned memory"))
    return false;
  std::uninitialized_value_construct_n(static_cast<T *>(Made.Memory), Count);
  return succeeded(
             Cuda.MemHostGetDevicePointer(&Offered.Memory, Made.Memory, 0),
             "map pinned memory") &&
         succeeded(Cuda.MemcpyHtoD(Made.Address, &Offered, sizeof Offered),
                   "write to the module") &&
         // The copy may return before it has arrived.
         succeeded(Cuda.CtxSynchronize(), "write to the module");
}

static void withdraw(const Offer &Made) {
  if (!Made.Memory)
    return;
  // After a fault these fail, and the memory goes with the context.
  cuda::driver().MemcpyHtoD(Made.Address, &Made.Original, sizeof(Link));
  cuda::driver().MemFreeHost(Made.Memory);
}

static bool serve(ptxforge_host &Host, const char *const *Arguments) {
  const cuda::Driver &Cuda = cuda::driver();
  size_t Stack = 0;
  if (!succeeded(Cuda.CtxGetLimit(&Stack, cuda::StackLimit),
                 "read the stack limit") ||
      (Stack < LeastStackBytes &&
       !succeeded(Cuda.CtxSetLimit(cuda::StackLimit, LeastStackBytes),
                  "raise the stack limit")))
    return false;
  Host.Serving.emplace(
      std::span(static_cast<Port *>(Host.Ports.Memory), PortCount), Arguments);
  return true;
}

ptxforge_host *ptxforge_host_attach(void *Module,
                                    const char *const *Arguments) {
  const cuda::Driver &Cuda = cuda::driver();
  if (!Cuda.Problem.empty()) {
    LastError = "cannot load the CUDA driver: " + Cuda.Problem;
    return nullptr;
  }
  auto *Host = new ptxforge_host;
  if (offer<Port>(Host->Ports, Module, LinkName, PortCount) &&
      offer<PanicRecord>(Host->Panics, Module, PanicLinkName, 1) &&
      (!Host->Ports.Memory || serve(*Host, Arguments)))
    return Host;
  ptxforge_host_detach(Host);
  return nullptr;
}

const char *ptxforge_host_error() { return LastError.c_str(); }

void ptxforge_host_detach(ptxforge_host *Host) {
  if (Host) {
    Host->Serving.reset();
    withdraw(Host->Ports);
    withdraw(Host->Panics);
  }
  delete Host;
}

ptxforge_ending ptxforge_host_ending(const ptxforge_host *Host) {
  const auto *Record = static_cast<const PanicRecord *>(Host->Panics.Memory);
  if (size_t Length = Record ? Record->Length.load() : 0) {
    std::call_once(Host->PanicIsRead, [&] {
      Host->Panic =
          toUtf8({Record->Text, std::min(Length, sizeof Record->Text)});
    });
    return {PTXFORGE_PANICKED, 0, Host->Panic.data(), Host->Panic.size()};
  }
  return Host->Serving ? Host->Serving->ending()
                       : ptxforge_ending{PTXFORGE_RUNNING, 0, "", 0};
}
