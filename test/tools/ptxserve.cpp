// Plays a device that sends the host library bad requests, and prints the
// answers.

#include "runtime/host/Server.h"
#include <cstdio>
#include <string_view>
#include <system_error>
#include <unistd.h>

using namespace ptxforge::host;

namespace {
struct Request {
  Call What;
  uint64_t A = 0, B = 0;
  std::string_view Data = "";
  size_t Length = Data.size();
  uint8_t Skew = 0, AnswerSkew = 0;
};
} // namespace

static Port ThePort;

static void ask(const char *Title, const Request &R) {
  ThePort.What = R.What;
  ThePort.A = R.A;
  ThePort.B = R.B;
  ThePort.Length = R.Length;
  ThePort.Skew = R.Skew;
  ThePort.AnswerSkew = R.AnswerSkew;
  R.Data.copy(ThePort.Data, R.Data.size());
  for (uint32_t Number = ++ThePort.Asked; ThePort.Answered != Number;)
    std::this_thread::yield();
  auto Result = static_cast<int>(ThePort.Result);
  if (Result < 0)
    std::printf("%s: %s\n", Title,
                std::generic_category().message(-Result).c_str());
  else
    std::printf("%s: %d, with %u bytes\n", Title, Result, ThePort.AnswerLength);
}

int main() {
  const char *Arguments[] = {"name", nullptr};
  Server Serving({&ThePort, 1}, Arguments);
  auto Own = static_cast<uint64_t>(dup(STDOUT_FILENO));
  ask("more data than a port holds", {Call::Write, 1, 0, "", PortBytes + 1});
  ask("a request that starts too far in", {Call::Write, 1, 0, "", 0, 16});
  ask("an answer that starts too far in", {Call::Argument, 0, 0, "", 0, 0, 16});
  ask("a read of more than a port holds", {Call::Read, 0, PortBytes + 1});
  ask("more random bytes than a port holds", {Call::Random, PortBytes + 1});
  ask("a handle of the host's own", {Call::Write, Own, 0, "x"});
  ask("a negative handle", {Call::Close, UINT64_MAX});
  ask("a stream as a folder", {Call::ReadFolder, 1});
  ask("a path with a null in it", {Call::Status, 0, 0, {".\0x", 3}});
  ask("a first path that is longer than both", {Call::Rename, 3, 0, "ab"});
  ask("a name that is longer than the data", {Call::SetVariable, 3, 0, "ab"});
  ask("a seek from nowhere", {Call::Seek, 1, 0, "\3"});
  ask("an argument past the last", {Call::Argument, 1});
  ask("text from past its end", {Call::Argument, 0, UINT64_MAX});
  ask("an unknown ending", {Call::End, 9});
  ask("an unknown call", {static_cast<Call>(1000)});
  ask("closing a stream", {Call::Close, 1});
  ask("closing it again", {Call::Close, 1});
  ask("an argument", {Call::Argument, 0});
}
