#include "runtime/host/Server.h"
#include <cerrno>
#include <chrono>

namespace ptxforge::host {

Server::Server(std::span<Port> Ports, const char *const *Arguments)
    : Ports(Ports), Process(Arguments), Thread(&Server::run, this) {}

Server::~Server() {
  IsWanted = false;
  Thread.join();
}

ptxforge_ending Server::ending() const {
  ptxforge_ending_kind Kind = Ending;
  if (Kind == PTXFORGE_RUNNING)
    return {Kind, 0, "", 0};
  return {Kind, EndNumber, EndMessage.data(), EndMessage.size()};
}

int64_t Server::end(const Exchange &X) {
  if (X.A < PTXFORGE_RETURNED || X.A > PTXFORGE_OUT_OF_MEMORY)
    return -EINVAL;
  EndNumber = X.A == PTXFORGE_OUT_OF_MEMORY ? static_cast<int64_t>(X.B)
                                            : static_cast<int32_t>(X.B);
  EndMessage = toUtf8(X.Sent);
  Ending = static_cast<ptxforge_ending_kind>(X.A);
  return 0;
}

int64_t Server::serve(Exchange &X) {
  if (X.What == Call::End)
    return end(X);
  return X.What < Call::Open ? Process.serve(X) : Files.serve(X);
}

bool Server::answer(Port &P) {
  uint32_t Number = P.Asked.load(std::memory_order_acquire);
  if (Number == P.Answered.load(std::memory_order_relaxed))
    return false;
  // Each is read once, since the device could change it after the check.
  const volatile Port &Asked = P;
  Exchange X{Asked.What, Asked.A, Asked.B, {}, {}};
  size_t Length = Asked.Length, Skew = Asked.Skew,
         AnswerSkew = Asked.AnswerSkew;
  int64_t Result = -EINVAL;
  if (Length <= PortBytes && Skew <= MaxSkew && AnswerSkew <= MaxSkew) {
    X.Sent = {P.Data + Skew, Length};
    X.Room = {P.Data + AnswerSkew, PortBytes};
    Result = serve(X);
  }
  if (Result == NotYet)
    return false;
  P.Result = Result;
  P.AnswerLength = Result < 0 ? 0 : X.Length;
  P.Answered.store(Number, std::memory_order_release);
  return true;
}

/// A GPU cannot wake a thread. So this one looks all the time while calls are
/// coming, and when they stop, at intervals that grow with the silence.
void Server::run() {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  Clock::time_point Last = Clock::now();
  while (IsWanted) {
    for (Port &P : Ports) {
      if (answer(P))
        Last = Clock::now();
      if (Ending != PTXFORGE_RUNNING)
        return;
    }
    if (Clock::duration Silence = Clock::now() - Last; Silence > 2ms)
      std::this_thread::sleep_for(std::min<Clock::duration>(Silence / 32, 1ms));
    else if (Silence > 20us)
      std::this_thread::yield();
  }
}

} // namespace ptxforge::host
