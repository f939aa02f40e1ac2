// One call, as the code that serves it sees it.

#ifndef PTXFORGE_RUNTIME_HOST_EXCHANGE_H
#define PTXFORGE_RUNTIME_HOST_EXCHANGE_H

#include "runtime/host/Protocol.h"
#include <span>
#include <string>
#include <string_view>

namespace ptxforge::host {

/// Nothing in a request can be trusted, but Sent and Room lie within the port.
/// They overlap.
struct Exchange {
  Call What;
  uint64_t A, B;
  std::string_view Sent;
  std::span<char> Room;
  /// How much of Room is the answer.
  size_t Length = 0;

  /// Answers with \p Text, as UTF-8, from byte B on. Returns its whole length.
  int64_t answerText(std::string_view Text);
  void answerBytes(const void *Bytes, size_t Size);
};

/// As a result: the call would block, and is to be tried again later.
inline constexpr int64_t NotYet = INT64_MIN;

/// \p Bytes, with U+FFFD for each that is not part of a character. Rust may
/// take a string that is not UTF-8 for one that is.
std::string toUtf8(std::string_view Bytes);

} // namespace ptxforge::host

#endif
