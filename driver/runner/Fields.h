// Lists of strings as bytes: each is its length, in four bytes, and then
// itself. A module lists its tests so, and a worker talks so.

#ifndef PTXFORGE_DRIVER_RUNNER_FIELDS_H
#define PTXFORGE_DRIVER_RUNNER_FIELDS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>
#include <vector>

namespace ptxforge {

using Fields = std::vector<std::string>;

/// None if a length leads past the end.
std::optional<Fields> splitFields(llvm::StringRef Bytes);

/// These are for a socket, and fail if its other end has gone.
bool sendFields(int Socket, llvm::ArrayRef<std::string> Message);
std::optional<Fields> receiveFields(int Socket);

} // namespace ptxforge

#endif
