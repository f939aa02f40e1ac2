// The thread that answers a module's ports.

#ifndef PTXFORGE_RUNTIME_HOST_SERVER_H
#define PTXFORGE_RUNTIME_HOST_SERVER_H

#include "runtime/host/FileCalls.h"
#include "runtime/host/ProcessCalls.h"
#include "runtime/host/ptxforge_host.h"
#include <thread>

namespace ptxforge::host {

class Server {
public:
  /// Serves from now on. The numbers in \p Ports must be 0.
  Server(std::span<Port> Ports, const char *const *Arguments);
  ~Server();

  ptxforge_ending ending() const;

private:
  void run();
  /// Returns whether there was a request, and it could be answered.
  bool answer(Port &P);
  int64_t serve(Exchange &X);
  int64_t end(const Exchange &X);

  std::span<Port> Ports;
  FileCalls Files;
  ProcessCalls Process;
  /// Set once, after the two below it.
  std::atomic<ptxforge_ending_kind> Ending = PTXFORGE_RUNNING;
  int64_t EndNumber = 0;
  std::string EndMessage;
  std::atomic<bool> IsWanted = true;
  std::thread Thread;
};

} // namespace ptxforge::host

#endif
