#include "runtime/host/ProcessCalls.h"
#include <algorithm>
#include <cerrno>
#include <chrono>
#include <sys/random.h>
#include <system_error>
#include <unistd.h>

namespace ptxforge::host {

ProcessCalls::ProcessCalls(const char *const *List) {
  for (; List && *List; ++List)
    Arguments.emplace_back(*List);
  for (char **Setting = environ; Setting && *Setting; ++Setting) {
    std::string_view Text = *Setting;
    if (size_t Equals = Text.find('=', 1); Equals != std::string_view::npos)
      Environment.push_back({std::string(Text.substr(0, Equals)),
                             std::string(Text.substr(Equals + 1))});
  }
}

int64_t ProcessCalls::change(const Exchange &X) {
  std::string Both(X.Sent);
  if (X.A == 0 || X.A > Both.size() || Both.find('=') < X.A ||
      Both.find('\0') != std::string::npos ||
      X.B > static_cast<uint64_t>(Change::Append))
    return -EINVAL;
  std::string Name = Both.substr(0, X.A);
  auto How = static_cast<Change>(X.B);
  if (How != Change::Append)
    std::erase_if(Environment,
                  [&](const Variable &V) { return V.Name == Name; });
  if (How == Change::Remove)
    return 0;
  auto Found = std::ranges::find(Environment, Name, &Variable::Name);
  if (Found == Environment.end())
    Found = Environment.insert(Found, {Name, ""});
  Found->Value += Both.substr(X.A);
  return 0;
}

int64_t ProcessCalls::serve(Exchange &X) {
  switch (X.What) {
  case Call::Argument:
    return X.A < Arguments.size() ? X.answerText(Arguments[X.A]) : -ENOENT;
  case Call::Variable: {
    auto Found = std::ranges::find(Environment, X.Sent, &Variable::Name);
    return Found == Environment.end() ? -ENOENT : X.answerText(Found->Value);
  }
  case Call::VariableAt: {
    if (X.A / 2 >= Environment.size())
      return -ENOENT;
    const Variable &V = Environment[X.A / 2];
    return X.answerText(X.A % 2 ? V.Value : V.Name);
  }
  case Call::SetVariable:
    return change(X);
  case Call::ProcessId:
    return getpid();
  case Call::Time:
    return std::chrono::nanoseconds(
               std::chrono::system_clock::now().time_since_epoch())
        .count();
  case Call::Random: {
    if (X.A > X.Room.size())
      return -EINVAL;
    ssize_t Count = getrandom(X.Room.data(), X.A, 0);
    if (Count < 0 && errno != EINTR)
      return -errno;
    X.Length = X.A;
    return Count == static_cast<ssize_t>(X.A) ? 0 : NotYet;
  }
  case Call::ErrorText:
    return X.answerText(std::generic_category().message(static_cast<int>(X.A)));
  default:
    return -ENOSYS;
  }
}

} // namespace ptxforge::host
