#include "os/system.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>

#include "os/clock.hpp"
#include "os/files.hpp"

namespace clsweep::os {
namespace {

std::atomic<bool> interrupt_seen;

int checked(int result, const std::string& action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot " + action);
  return result;
}

fs::path xdg_folder(const char* variable, const char* under_home) {
  if (const auto folder = environment(variable)) return *folder;
  return fs::path(environment("HOME").value_or("/nonexistent")) / under_home;
}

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

std::int64_t resident_bytes_of(int process) {
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

fs::path user_data_folder() { return xdg_folder("XDG_DATA_HOME", ".local/share"); }
fs::path user_cache_folder() { return xdg_folder("XDG_CACHE_HOME", ".cache"); }
fs::path executable_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }
bool can_write(const fs::path& path) { return access(path.c_str(), W_OK) == 0; }
std::int64_t physical_memory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }
bool stderr_is_terminal() { return isatty(STDERR_FILENO) == 1; }

std::int64_t own_resident_bytes() { return resident_bytes_of(getpid()); }

std::int64_t allow_open_files(std::int64_t wanted) {
  rlimit limit{};
  checked(getrlimit(RLIMIT_NOFILE, &limit), "read the limit on open files");
  limit.rlim_cur = std::clamp(static_cast<rlim_t>(wanted), limit.rlim_cur, limit.rlim_max);
  checked(setrlimit(RLIMIT_NOFILE, &limit), "raise the limit on open files");
  return static_cast<std::int64_t>(std::min(limit.rlim_cur, static_cast<rlim_t>(wanted)));
}

fs::path private_temporary_folder() {
  fs::path folder = fs::temp_directory_path() / fmt::format("clsweep-{}", getuid());
  mkdir(folder.c_str(), S_IRWXU);
  // Drivers load code from here, so it must not be another user's.
  struct stat status{};
  if (lstat(folder.c_str(), &status) != 0 || status.st_uid != getuid()) {
    throw std::runtime_error("cannot make the folder " + folder.string());
  }
  return folder;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int) { interrupt_seen = true; });
  }
  std::signal(SIGXFSZ, SIG_IGN);
}

bool interrupted() { return interrupt_seen; }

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

MachineLock::MachineLock(const std::string& name) {
  // Not TMPDIR: batch systems give each job its own. O_CREAT fails on another user's file in /tmp.
  const std::string path = "/tmp/clsweep-" + name + ".lock";
  constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  file_ = open(path.c_str(), flags | O_CREAT | O_EXCL, 0444);
  if (file_ >= 0) {
    fchmod(file_, 0444);
  } else {
    file_ = checked(open(path.c_str(), flags), "open " + path);
  }
}

MachineLock::~MachineLock() { close(file_); }

bool MachineLock::try_lock(Mode mode) const {
  return flock(file_, (mode == Mode::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0;
}

ChildProcess::ChildProcess(const fs::path& program,
                           const std::map<std::string, std::string>& extra_environment) {
  std::array<int, 2> channel{};
  std::array<int, 2> errors{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel.data()), "make a socket");
  checked(pipe2(errors.data(), O_CLOEXEC), "make a pipe");
  channel_ = channel[0];
  error_pipe_ = errors[0];
  fcntl(error_pipe_, F_SETFL, O_NONBLOCK);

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
  std::vector<char*> variables(entries.size() + 1);
  std::ranges::transform(entries, variables.begin(), [](std::string& text) { return text.data(); });
  std::string path = program.string();
  const std::array<char*, 2> arguments{path.data(), nullptr};
  const int error =
      posix_spawn(&process_, path.c_str(), &files, &attributes, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  close(channel[1]);
  close(errors[1]);
  if (error != 0) {
    close(channel_);
    close(error_pipe_);
    throw std::system_error(error, std::generic_category(), "cannot start " + path);
  }
}

ChildProcess::~ChildProcess() {
  stop();
  close(channel_);
  close(error_pipe_);
}

void ChildProcess::stop() {
  if (ending_) return;
  kill(-process_, SIGKILL);
  // A process stuck inside a GPU driver may never die, and must not take its parent with it.
  int status = 0;
  for (const double limit = now() + 1; waitpid(process_, &status, WNOHANG) == 0;) {
    if (now() > limit) {
      // Or it would stay a zombie for as long as a daemon runs.
      std::thread([process = process_] { waitpid(process, nullptr, 0); }).detach();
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
  ::send(channel_, message.data(), message.size(), MSG_NOSIGNAL);
}

std::optional<std::string> ChildProcess::receive(double seconds) {
  const double limit = now() + seconds;
  while (received_.find('\n') == std::string::npos) {
    if (ending_ || now() >= limit) return std::nullopt;
    std::array<pollfd, 2> sources{{{channel_, POLLIN, 0}, {error_pipe_, POLLIN, 0}}};
    poll(sources.data(), sources.size(), std::max(1, static_cast<int>((limit - now()) * 1000)));
    if (sources[1].revents != 0) read_errors();
    if (sources[0].revents == 0) continue;
    std::array<char, 16384> chunk{};
    const auto size = read(channel_, chunk.data(), chunk.size());
    if (size > 0) {
      received_.append(chunk.data(), static_cast<std::size_t>(size));
    } else {
      stop();
    }
  }
  const auto end = received_.find('\n');
  std::string line = received_.substr(0, end);
  received_.erase(0, end + 1);
  return line;
}

void ChildProcess::read_errors() {
  constexpr std::size_t kept = 2000;
  std::array<char, 65536> chunk{};
  const auto size = read(error_pipe_, chunk.data(), chunk.size());
  if (size > 0) errors_.append(chunk.data(), static_cast<std::size_t>(size));
  if (errors_.size() > kept) errors_.erase(0, errors_.size() - kept);
}

std::string ChildProcess::take_errors() {
  read_errors();
  return std::exchange(errors_, "");
}

std::int64_t ChildProcess::resident_bytes() const { return resident_bytes_of(process_); }

}  // namespace clsweep::os
