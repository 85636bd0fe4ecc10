// A worker lives in a job object, which caps its memory, and ends it with all that it started:
// at its deadline, or when its parent dies.
#include <fcntl.h>
#include <fmt/core.h>
#include <io.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "os/system.hpp"
#include "os/windows/common.hpp"

// These need windows.h first.
#include <psapi.h>

namespace clsweep::os {

// What threads have read from the child. They share it, so that none need be waited for.
struct Inbox {
  std::mutex mutex;
  std::condition_variable changed;
  std::string output;
  std::string errors;
  bool output_ended = false;
  bool errors_ended = false;
};

namespace {

constexpr DWORD killed = 0xdead;

struct Pipe {
  Handle reader;
  Handle writer;

  Pipe() {
    std::array<HANDLE, 2> ends{};
    require(CreatePipe(&ends[0], &ends[1], nullptr, 1 << 16) != 0, "make a pipe");
    reader.reset(ends[0]);
    writer.reset(ends[1]);
  }
};

// Nobody can wait for an anonymous pipe with a time limit, so each has a thread.
void keep_reading(Handle pipe, std::shared_ptr<Inbox> inbox, std::string Inbox::* text,
                  bool Inbox::* ended) {
  constexpr std::size_t max_unread_errors = 1 << 16;
  std::thread([pipe = std::move(pipe), inbox = std::move(inbox), text, ended] {
    std::array<char, 16384> chunk{};
    for (bool open = true; open;) {
      DWORD size = 0;
      open =
          ReadFile(pipe.get(), chunk.data(), static_cast<DWORD>(chunk.size()), &size, nullptr) != 0;
      const std::lock_guard lock(inbox->mutex);
      if (inbox->errors.size() > max_unread_errors) inbox->errors.erase(0, max_unread_errors / 2);
      ((*inbox).*text).append(chunk.data(), size);
      (*inbox).*ended = !open;
      inbox->changed.notify_all();
    }
  }).detach();
}

std::wstring environment_with(const std::map<std::string, std::string>& extra) {
  const auto precedes = [](const std::wstring& a, const std::wstring& b) {
    return _wcsicmp(a.c_str(), b.c_str()) < 0;
  };
  std::map<std::wstring, std::wstring, decltype(precedes)> variables;
  wchar_t* const inherited = GetEnvironmentStringsW();
  for (std::wstring_view entry = inherited; !entry.empty();
       entry = entry.data() + entry.size() + 1) {
    const auto equals = entry.find(L'=', 1);
    variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  FreeEnvironmentStringsW(inherited);
  for (const auto& [name, value] : extra) variables[wide(name)] = wide(value);
  std::wstring block;
  for (const auto& [name, value] : variables) block += name + L'=' + value + L'\0';
  return block;
}

void limit_job(HANDLE job, std::int64_t bytes) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                            JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION |
                                            (bytes > 0 ? JOB_OBJECT_LIMIT_JOB_MEMORY : 0);
  limits.JobMemoryLimit = static_cast<SIZE_T>(bytes);
  require(
      SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) != 0,
      "limit a job");
}

// As the C runtime reads it back: backslashes are doubled only before a quote.
std::wstring quoted_argument(const std::wstring& argument) {
  std::wstring text = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t letter : argument) {
    if (letter == L'"') text.append(backslashes + 1, L'\\');
    backslashes = letter == L'\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, L'\\') + L'"';
}

// Suspended, and with no handle but these three.
PROCESS_INFORMATION start(const fs::path& program, const std::vector<std::string>& arguments,
                          std::wstring variables, std::array<HANDLE, 3> streams) {
  for (HANDLE stream : streams)
    SetHandleInformation(stream, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> room(size);
  STARTUPINFOEXW startup{};
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room.data());
  InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
  const std::unique_ptr<_PROC_THREAD_ATTRIBUTE_LIST, decltype(&DeleteProcThreadAttributeList)>
      attributes(startup.lpAttributeList, DeleteProcThreadAttributeList);
  UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                            streams.data(), sizeof streams, nullptr, nullptr);
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = streams[0];
  startup.StartupInfo.hStdOutput = streams[1];
  startup.StartupInfo.hStdError = streams[2];

  // The child inherits this, and then a missing DLL or a crash opens no dialog box.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  std::wstring command = L'"' + program.wstring() + L'"';
  for (const std::string& argument : arguments) command += L' ' + quoted_argument(wide(argument));
  // In a group of its own, it does not get the console's Ctrl-C.
  constexpr DWORD flags = CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT |
                          EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION child{};
  require(CreateProcessW(program.has_parent_path() ? program.c_str() : nullptr, command.data(),
                         nullptr, nullptr, TRUE, flags, variables.data(), nullptr,
                         &startup.StartupInfo, &child) != 0,
          "start " + utf8(program));
  return child;
}

std::string ending_with(DWORD status) {
  constexpr DWORD dll_not_found = 0xc0000135;
  if (status == killed) return "no word: it was killed";
  if (status == dll_not_found) return "a missing DLL, such as OpenCL.dll";
  return status < 256 ? fmt::format("exit status {}", status)
                      : fmt::format("exception {:#x}", status);
}

}  // namespace

std::FILE* attach_to_parent() {
  const int channel = _dup(_fileno(stdout));
  _dup2(_fileno(stderr), _fileno(stdout));
  // A driver with a C runtime of its own asks for this handle.
  SetStdHandle(STD_OUTPUT_HANDLE, GetStdHandle(STD_ERROR_HANDLE));
  _setmode(channel, _O_BINARY);
  _setmode(_fileno(stdin), _O_BINARY);
  return _fdopen(channel, "wb");
}

struct ChildProcess::Handles {
  Handle job;
  Handle process;
  Handle input;
  std::shared_ptr<Inbox> inbox = std::make_shared<Inbox>();
};

ChildProcess::ChildProcess(const fs::path& program,
                           const std::map<std::string, std::string>& extra_environment,
                           const std::vector<std::string>& arguments)
    : handles_(std::make_unique<Handles>()) {
  handles_->job.reset(CreateJobObjectW(nullptr, nullptr));
  require(handles_->job != nullptr, "make a job object");
  limit_job(handles_->job.get(), 0);
  Pipe input;
  Pipe output;
  Pipe errors;
  const PROCESS_INFORMATION child =
      start(program, arguments, environment_with(extra_environment),
            {input.reader.get(), output.writer.get(), errors.writer.get()});
  handles_->process.reset(child.hProcess);
  const Handle thread(child.hThread);
  if (AssignProcessToJobObject(handles_->job.get(), child.hProcess) == 0) {
    const std::string reason = last_error();
    TerminateProcess(child.hProcess, killed);
    throw std::runtime_error("cannot put a worker in its job object: " + reason);
  }
  ResumeThread(thread.get());
  handles_->input = std::move(input.writer);
  keep_reading(std::move(output.reader), handles_->inbox, &Inbox::output, &Inbox::output_ended);
  keep_reading(std::move(errors.reader), handles_->inbox, &Inbox::errors, &Inbox::errors_ended);
}

ChildProcess::~ChildProcess() { stop(); }

void ChildProcess::stop() {
  if (ending_) return;
  TerminateJobObject(handles_->job.get(), killed);
  // A process stuck inside a GPU driver may never die, and must not take its parent with it.
  DWORD status = killed;
  if (WaitForSingleObject(handles_->process.get(), 1000) == WAIT_OBJECT_0)
    GetExitCodeProcess(handles_->process.get(), &status);
  ending_ = ending_with(status);
}

void ChildProcess::send(const std::string& line) const {
  // If the process has died, receive() says so.
  const std::string message = line + '\n';
  DWORD written = 0;
  WriteFile(handles_->input.get(), message.data(), static_cast<DWORD>(message.size()), &written,
            nullptr);
}

void ChildProcess::read(double seconds) {
  using Seconds = std::chrono::duration<double>;
  Inbox& inbox = *handles_->inbox;
  std::unique_lock lock(inbox.mutex);
  inbox.changed.wait_for(lock, Seconds(seconds),
                         [&] { return !inbox.output.empty() || inbox.output_ended; });
  const bool ended = inbox.output.empty() && inbox.output_ended && !ending_;
  if (ended) inbox.changed.wait_for(lock, Seconds(0.2), [&] { return inbox.errors_ended; });
  received_ += std::exchange(inbox.output, "");
  errors_ += std::exchange(inbox.errors, "");
  lock.unlock();
  if (!ended) return;
  WaitForSingleObject(handles_->process.get(), 1000);  // for its own exit status
  stop();
}

std::int64_t ChildProcess::resident_bytes() const {
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(handles_->process.get(), &counters, sizeof counters);
  return static_cast<std::int64_t>(counters.WorkingSetSize);
}

void ChildProcess::cap_memory(std::int64_t bytes) const { limit_job(handles_->job.get(), bytes); }

}  // namespace clsweep::os
