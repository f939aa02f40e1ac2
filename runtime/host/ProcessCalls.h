// The calls that concern the process: arguments, the environment, time and
// randomness.

#ifndef PTXFORGE_RUNTIME_HOST_PROCESSCALLS_H
#define PTXFORGE_RUNTIME_HOST_PROCESSCALLS_H

#include "runtime/host/Exchange.h"
#include <vector>

namespace ptxforge::host {

class ProcessCalls {
public:
  /// \p List ends with a null pointer, or is one.
  explicit ProcessCalls(const char *const *List);

  /// The result, or minus an errno, or NotYet.
  int64_t serve(Exchange &X);

private:
  struct Variable {
    std::string Name, Value;
  };

  int64_t change(const Exchange &X);

  std::vector<std::string> Arguments;
  /// A copy, since the launcher's threads may be reading the real one.
  std::vector<Variable> Environment;
};

} // namespace ptxforge::host

#endif
