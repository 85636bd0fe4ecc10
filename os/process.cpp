// What a child process is like on every platform.
#include <utility>

#include "os/clock.hpp"
#include "os/system.hpp"

namespace clsweep::os {
namespace {

void keep_the_end(std::string& errors) {
  constexpr std::size_t kept = 2000;
  if (errors.size() > kept) errors.erase(0, errors.size() - kept);
}

}  // namespace

std::optional<std::string> ChildProcess::receive(double seconds) {
  const double limit = now() + seconds;
  while (received_.find('\n') == std::string::npos) {
    const double left = limit - now();
    if (ending_ || left <= 0) return std::nullopt;
    read(left);
    keep_the_end(errors_);
  }
  const auto end = received_.find('\n');
  std::string line = received_.substr(0, end);
  received_.erase(0, end + 1);
  return line;
}

std::string ChildProcess::take_errors() {
  read(0);
  keep_the_end(errors_);
  return std::exchange(errors_, "");
}

}  // namespace clsweep::os
