#include "os/system.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "os/machine.hpp"
#include "os/windows/common.hpp"

// These need windows.h first.
#include <psapi.h>

namespace clsweep::os {
namespace {

std::atomic<bool> interrupt_seen;

BOOL WINAPI note_interrupt(DWORD event) {
  interrupt_seen = true;
  // After any other event, Windows ends the process as soon as this returns.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

fs::path folder_named_by(const char* variable) {
  const auto folder = environment(variable);
  return folder ? fs::path(wide(*folder)) : fs::temp_directory_path();
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  std::wstring value(32768, L'\0');
  value.resize(
      GetEnvironmentVariableW(wide(name).c_str(), value.data(), static_cast<DWORD>(value.size())));
  if (value.empty()) return std::nullopt;
  return utf8(value);
}

// Not the roaming folder: results belong to this machine, and SQLite's log to a local disk.
fs::path user_data_folder() { return folder_named_by("LOCALAPPDATA"); }
fs::path user_cache_folder() { return user_data_folder() / "cache"; }
fs::path private_temporary_folder() { return fs::temp_directory_path(); }

fs::path program_beside_this(const std::string& name) {
  return file_of(nullptr).parent_path() / (name + ".exe");
}

bool belongs_to_another(const fs::path& /*path*/) { return false; }

bool can_write(const fs::path& path) {
  // For a folder, this is the right to add a file.
  HANDLE handle = CreateFileW(path.c_str(), FILE_WRITE_DATA,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return handle != INVALID_HANDLE_VALUE && CloseHandle(handle) != 0;
}

std::string host_name() {
  std::array<wchar_t, 256> name{};
  auto size = static_cast<DWORD>(name.size());
  GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size);
  return utf8(name.data());
}

std::string user_name() { return environment("USERNAME").value_or(""); }

std::string system_name() {
  return "Windows " + environment("PROCESSOR_ARCHITECTURE").value_or("");
}

std::int64_t physical_memory() {
  MEMORYSTATUSEX status{.dwLength = sizeof(MEMORYSTATUSEX)};
  GlobalMemoryStatusEx(&status);
  return static_cast<std::int64_t>(status.ullTotalPhys);
}

std::int64_t uptime_seconds() { return static_cast<std::int64_t>(GetTickCount64() / 1000); }

int usable_cores() { return std::max(1, static_cast<int>(std::thread::hardware_concurrency())); }

std::optional<std::size_t> terminal_columns(std::FILE* stream) {
  HANDLE console = GetStdHandle(stream == stdout ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(console, &screen) == 0) return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

void prepare_terminal() { SetConsoleOutputCP(CP_UTF8); }

std::int64_t own_resident_bytes() {
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return static_cast<std::int64_t>(counters.WorkingSetSize);
}

std::int64_t allow_open_files(std::int64_t wanted) { return wanted; }

void catch_interrupts() { SetConsoleCtrlHandler(note_interrupt, TRUE); }

bool interrupted() { return interrupt_seen; }

// Every user may add a file to ProgramData and read the others', and reading is enough to lock.
MachineLock::MachineLock(const std::string& name) {
  const char* variable = environment(locks_variable) ? locks_variable : "ProgramData";
  const fs::path path = folder_named_by(variable) / wide("clsweep-" + name + ".lock");
  HANDLE file = CreateFileW(path.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                            OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr);
  require(file != INVALID_HANDLE_VALUE, "open " + utf8(path));
  file_ = reinterpret_cast<std::intptr_t>(file);
}

MachineLock::~MachineLock() {
  // Windows takes its time over the locks of a handle that is merely closed.
  OVERLAPPED start{};
  UnlockFileEx(reinterpret_cast<HANDLE>(file_), 0, 1, 0, &start);
  CloseHandle(reinterpret_cast<HANDLE>(file_));
}

bool MachineLock::try_lock(Mode mode) const {
  OVERLAPPED start{};
  const DWORD flags =
      LOCKFILE_FAIL_IMMEDIATELY | (mode == Mode::exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0);
  return LockFileEx(reinterpret_cast<HANDLE>(file_), flags, 0, 1, 0, &start) != 0;
}

std::string MachineLock::holder() const { return "another process"; }

}  // namespace clsweep::os
