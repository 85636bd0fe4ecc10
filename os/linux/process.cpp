#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstring>
#include <thread>
#include <vector>

#include "os/clock.hpp"
#include "os/linux/common.hpp"
#include "os/system.hpp"

namespace clsweep::os {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> environment_with(const std::map<std::string, std::string>& extra) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!extra.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : extra) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// Returns whether there was any.
bool read_into(std::string& text, int file) {
  std::array<char, 65536> chunk;
  const auto size = ::read(file, chunk.data(), chunk.size());
  if (size > 0) text.append(chunk.data(), static_cast<std::size_t>(size));
  return size > 0;
}

}  // namespace

std::FILE* attach_to_parent() {
  const rlimit no_core_files{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_files);
  const int channel = checked(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "reach the parent");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  // A hung driver never gets back to reading its input, so a thread watches for the hang-up.
  std::thread([] {
    pollfd input{STDIN_FILENO, 0, 0};
    while (poll(&input, 1, -1) < 0) continue;
    kill(-getpid(), SIGKILL);
  }).detach();
  return fdopen(channel, "w");
}

struct ChildProcess::Handles {
  int process = -1;
  int channel = -1;
  int errors = -1;
};

ChildProcess::ChildProcess(const fs::path& program,
                           const std::map<std::string, std::string>& extra_environment,
                           const std::vector<std::string>& arguments)
    : handles_(std::make_unique<Handles>()) {
  std::array<int, 2> channel{};
  std::array<int, 2> errors{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel.data()), "make a socket");
  checked(pipe2(errors.data(), O_CLOEXEC), "make a pipe");
  handles_->channel = channel[0];
  handles_->errors = errors[0];
  fcntl(handles_->errors, F_SETFL, O_NONBLOCK);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, channel[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, channel[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors[1], STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  // In a group of its own, it does not get the terminal's Ctrl-C and its children can be found.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  auto entries = environment_with(extra_environment);
  const std::string path = program.string();
  std::vector words{path};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const int error = posix_spawnp(&handles_->process, path.c_str(), &files, &attributes,
                                 null_terminated(words).data(), null_terminated(entries).data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  close(channel[1]);
  close(errors[1]);
  if (error != 0) {
    close(handles_->channel);
    close(handles_->errors);
    throw std::system_error(error, std::generic_category(), "cannot start " + path);
  }
}

ChildProcess::~ChildProcess() {
  stop();
  close(handles_->channel);
  close(handles_->errors);
}

void ChildProcess::stop() {
  if (ending_) return;
  kill(-handles_->process, SIGKILL);
  // A process stuck inside a GPU driver may never die, and must not take its parent with it.
  int status = 0;
  for (const double limit = now() + 1; waitpid(handles_->process, &status, WNOHANG) == 0;) {
    if (now() > limit) {
      // Or it would stay a zombie for as long as a daemon runs.
      std::thread([process = handles_->process] { waitpid(process, nullptr, 0); }).detach();
      ending_ = "no word: it was killed, and is slow to die";
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  ending_ = WIFSIGNALED(status)
                ? fmt::format("signal {} ({})", WTERMSIG(status), sigdescr_np(WTERMSIG(status)))
                : fmt::format("exit status {}", WEXITSTATUS(status));
}

void ChildProcess::send(const std::string& line) const {
  // If the process has died, receive() says so.
  const std::string message = line + '\n';
  ::send(handles_->channel, message.data(), message.size(), MSG_NOSIGNAL);
}

void ChildProcess::read(double seconds) {
  std::array<pollfd, 2> sources{{{handles_->channel, POLLIN, 0}, {handles_->errors, POLLIN, 0}}};
  poll(sources.data(), sources.size(), static_cast<int>(std::ceil(seconds * 1000)));
  if (sources[1].revents != 0) read_into(errors_, handles_->errors);
  if (sources[0].revents != 0 && !read_into(received_, handles_->channel)) stop();
}

std::int64_t ChildProcess::resident_bytes() const { return resident_bytes_of(handles_->process); }

// A limit on addresses would stop GPU drivers, which reserve huge ranges of them.
void ChildProcess::cap_memory(std::int64_t /*bytes*/) const {}

}  // namespace clsweep::os
