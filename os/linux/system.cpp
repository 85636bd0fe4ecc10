#include "os/system.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

#include "os/files.hpp"
#include "os/linux/common.hpp"
#include "os/machine.hpp"
#include "os/text.hpp"

namespace clsweep::os {
namespace {

std::atomic<bool> interrupt_seen;

fs::path xdg_folder(const char* variable, const char* under_home) {
  if (const auto folder = environment(variable)) return *folder;
  return fs::path(environment("HOME").value_or("/nonexistent")) / under_home;
}

// Empty if there is no such account.
std::string name_of_user(uid_t id) {
  passwd entry{};
  passwd* user = nullptr;
  std::array<char, 4096> room{};
  getpwuid_r(id, &entry, room.data(), room.size(), &user);
  return user != nullptr ? user->pw_name : "";
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

fs::path user_data_folder() { return xdg_folder("XDG_DATA_HOME", ".local/share"); }
fs::path user_cache_folder() { return xdg_folder("XDG_CACHE_HOME", ".cache"); }
fs::path program_beside_this(const std::string& name) {
  return fs::read_symlink("/proc/self/exe").parent_path() / name;
}
bool can_write(const fs::path& path) { return access(path.c_str(), W_OK) == 0; }
std::int64_t physical_memory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

std::optional<std::size_t> terminal_columns(std::FILE* stream) {
  constexpr std::size_t usual_columns = 80;  // A serial line tells no size.
  winsize size{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col > 0 ? size.ws_col : usual_columns;
}

bool belongs_to_another(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && status.st_uid != geteuid();
}

void prepare_terminal() {}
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

std::string user_name() { return name_of_user(getuid()); }

std::string system_name() {
  utsname names{};
  uname(&names);
  return std::string(names.sysname) + ' ' + names.release + ' ' + names.machine;
}

std::int64_t uptime_seconds() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return time.tv_sec;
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

MachineLock::MachineLock(const std::string& name) {
  // Not TMPDIR: batch systems give each job its own. O_CREAT fails on another user's file in /tmp.
  const std::string path =
      environment(locks_variable).value_or("/tmp") + "/clsweep-" + name + ".lock";
  constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  file_ = open(path.c_str(), flags | O_CREAT | O_EXCL, 0444);
  if (file_ >= 0) {
    fchmod(static_cast<int>(file_), 0444);
  } else {
    file_ = checked(open(path.c_str(), flags), "open " + path);
  }
}

MachineLock::~MachineLock() { close(static_cast<int>(file_)); }

bool MachineLock::try_lock(Mode mode) const {
  return flock(static_cast<int>(file_), (mode == Mode::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0;
}

std::string MachineLock::holder() const {
  struct stat file{};
  fstat(static_cast<int>(file_), &file);
  // As in "1: FLOCK  ADVISORY  WRITE 1234 fe:00:5678 0 EOF".
  const std::string wanted =
      fmt::format(" {:02x}:{:02x}:{} ", major(file.st_dev), minor(file.st_dev), file.st_ino);
  std::ifstream locks("/proc/locks");
  for (std::string line; std::getline(locks, line);) {
    const std::size_t end = line.find(wanted);
    if (end == std::string::npos) continue;
    const std::size_t start = line.rfind(' ', end - 1) + 1;
    const std::string process = line.substr(start, end - start);
    struct stat status{};
    if (process == std::to_string(getpid()) || stat(("/proc/" + process).c_str(), &status) != 0)
      continue;
    std::string program;
    std::getline(std::ifstream("/proc/" + process + "/comm"), program);
    const std::string user = name_of_user(status.st_uid);
    return printable(fmt::format("process {} ({}) of the user {}", process, program,
                                 user.empty() ? std::to_string(status.st_uid) : user));
  }
  return "another process";
}

}  // namespace clsweep::os
