// The library's interface: gives a module its ports, and a Server for them.

#include "runtime/host/Cuda.h"
#include "runtime/host/Server.h"
#include <memory>
#include <optional>

using namespace ptxforge;
using namespace ptxforge::host;

struct ptxforge_host {
  /// Of the module's Link.
  cuda::Address Address = 0;
  void *Memory = nullptr;
  std::optional<Server> Serving;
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

static bool connect(ptxforge_host &Host, size_t Size,
                    const char *const *Arguments) {
  const cuda::Driver &Cuda = cuda::driver();
  Link Offer = {};
  if (!succeeded(
          Cuda.MemcpyDtoH(&Offer, Host.Address, std::min(Size, sizeof Offer)),
          "read the module"))
    return false;
  if (Offer.Version != ProtocolVersion || Size != sizeof Offer) {
    LastError = "the module calls its host in version " +
                std::to_string(Offer.Version) + " of the protocol, not " +
                std::to_string(ProtocolVersion) +
                "; build it with this release of ptxforge";
    return false;
  }
  size_t Stack = 0;
  if (!succeeded(Cuda.CtxGetLimit(&Stack, cuda::StackLimit),
                 "read the stack limit") ||
      (Stack < LeastStackBytes &&
       !succeeded(Cuda.CtxSetLimit(cuda::StackLimit, LeastStackBytes),
                  "raise the stack limit")) ||
      !succeeded(Cuda.MemHostAlloc(&Host.Memory, PortCount * sizeof(Port),
                                   cuda::HostAllocDeviceMap),
                 "allocate pinned memory"))
    return false;
  std::span Ports(static_cast<Port *>(Host.Memory), PortCount);
  std::uninitialized_value_construct(Ports.begin(), Ports.end());
  if (!succeeded(Cuda.MemHostGetDevicePointer(&Offer.Ports, Host.Memory, 0),
                 "map pinned memory") ||
      !succeeded(Cuda.MemcpyHtoD(Host.Address, &Offer, sizeof Offer),
                 "write to the module") ||
      // The copy may return before it has arrived.
      !succeeded(Cuda.CtxSynchronize(), "write to the module"))
    return false;
  Host.Serving.emplace(Ports, Arguments);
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
  size_t Size = 0;
  cuda::Result Found =
      Cuda.ModuleGetGlobal(&Host->Address, &Size, Module, LinkName);
  if (Found == cuda::NotFound ||
      (succeeded(Found, "read the module") && connect(*Host, Size, Arguments)))
    return Host;
  ptxforge_host_detach(Host);
  return nullptr;
}

const char *ptxforge_host_error() { return LastError.c_str(); }

void ptxforge_host_detach(ptxforge_host *Host) {
  if (Host && Host->Memory) {
    Host->Serving.reset();
    // After a fault these fail, and the memory goes with the context.
    Link Withdrawn = {ProtocolVersion, 0};
    cuda::driver().MemcpyHtoD(Host->Address, &Withdrawn, sizeof Withdrawn);
    cuda::driver().MemFreeHost(Host->Memory);
  }
  delete Host;
}

ptxforge_ending ptxforge_host_ending(const ptxforge_host *Host) {
  return Host->Serving ? Host->Serving->ending()
                       : ptxforge_ending{PTXFORGE_RUNNING, 0, "", 0};
}
