#include "driver/runner/Fields.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Errno.h"
#include <sys/socket.h>

using namespace llvm;
using namespace llvm::support::endian;

namespace ptxforge {

static constexpr size_t LengthBytes = sizeof(uint32_t);

static void appendField(std::string &Bytes, StringRef Field) {
  Bytes.resize(Bytes.size() + LengthBytes);
  write32le(&Bytes[Bytes.size() - LengthBytes], Field.size());
  Bytes += Field;
}

std::optional<Fields> splitFields(StringRef Bytes) {
  Fields All;
  while (!Bytes.empty()) {
    if (Bytes.size() < LengthBytes ||
        read32le(Bytes.data()) > Bytes.size() - LengthBytes)
      return std::nullopt;
    All.emplace_back(Bytes.substr(LengthBytes, read32le(Bytes.data())));
    Bytes = Bytes.drop_front(LengthBytes + All.back().size());
  }
  return All;
}

bool sendFields(int Socket, ArrayRef<std::string> Message) {
  std::string Body, Whole;
  for (const std::string &Field : Message)
    appendField(Body, Field);
  appendField(Whole, Body);
  for (StringRef Rest = Whole; !Rest.empty();) {
    ssize_t Sent = sys::RetryAfterSignal(-1, send, Socket, Rest.data(),
                                         Rest.size(), MSG_NOSIGNAL);
    if (Sent < 0)
      return false;
    Rest = Rest.drop_front(Sent);
  }
  return true;
}

static bool receiveAll(int Socket, std::string &Bytes) {
  for (size_t Have = 0; Have < Bytes.size();) {
    ssize_t Come = sys::RetryAfterSignal(-1, recv, Socket, &Bytes[Have],
                                         Bytes.size() - Have, 0);
    if (Come <= 0)
      return false;
    Have += Come;
  }
  return true;
}

std::optional<Fields> receiveFields(int Socket) {
  std::string Bytes(LengthBytes, '\0');
  if (!receiveAll(Socket, Bytes))
    return std::nullopt;
  Bytes.resize(read32le(Bytes.data()));
  return receiveAll(Socket, Bytes) ? splitFields(Bytes) : std::nullopt;
}

} // namespace ptxforge
