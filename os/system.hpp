// What differs between operating systems. One folder a platform implements it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clsweep::os {

// An empty variable counts as unset.
std::optional<std::string> environment(const char* name);

std::filesystem::path user_data_folder();
std::filesystem::path user_cache_folder();
std::filesystem::path private_temporary_folder();
std::filesystem::path program_beside_this(const std::string& name);
bool can_write(const std::filesystem::path& path);
// Whether the file exists, and is another user's. Never where files take the rights of their
// folder.
bool belongs_to_another(const std::filesystem::path& path);
std::string host_name();
// Since the machine started.
std::int64_t uptime_seconds();
std::int64_t physical_memory();
int usable_cores();
// The width of the terminal that stdout or stderr goes to. Nothing for a pipe or a file.
std::optional<std::size_t> terminal_columns(std::FILE* stream);
// Makes the terminal, if there is one, take UTF-8.
void prepare_terminal();
std::int64_t own_resident_bytes();
// Lets this process open up to `wanted` files and sockets, if it may. Returns how many it can.
std::int64_t allow_open_files(std::int64_t wanted);

// After this call Ctrl-C and SIGTERM only set a flag, and a file-size limit is a write error.
void catch_interrupts();
bool interrupted();

// For a worker: returns the stream that its parent reads, and sends what drivers print on standard
// output to standard error. The worker and its children end when the parent does.
std::FILE* attach_to_parent();

// Names a folder for the locks, in place of the one that all users of the machine share.
inline constexpr const char* locks_variable = "CLSWEEP_LOCKS";

// A lock between processes. It is released when its process dies.
class MachineLock {
 public:
  enum class Mode : std::uint8_t { shared, exclusive };

  explicit MachineLock(const std::string& name);
  MachineLock(const MachineLock&) = delete;
  MachineLock& operator=(const MachineLock&) = delete;
  ~MachineLock();

  [[nodiscard]] bool try_lock(Mode mode) const;
  // Such as "process 1234 (clsweep) of the user ann", as far as the system tells.
  [[nodiscard]] std::string holder() const;

 private:
  std::intptr_t file_;
};

// A process that is spoken to in lines. Destroying this ends it and all that it started.
class ChildProcess {
 public:
  // A program's name with no folder is looked up on the PATH.
  ChildProcess(const std::filesystem::path& program,
               const std::map<std::string, std::string>& extra_environment,
               const std::vector<std::string>& arguments = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  void send(const std::string& line) const;
  // Nothing if no line came in time, or if the process has ended.
  std::optional<std::string> receive(double seconds);

  // How the process ended, once it has.
  [[nodiscard]] const std::optional<std::string>& ending() const { return ending_; }
  // The end of what it wrote to standard error since the last call.
  std::string take_errors();
  [[nodiscard]] std::int64_t resident_bytes() const;
  // Where the system can, it refuses the process and its children more memory than this.
  void cap_memory(std::int64_t bytes) const;

 private:
  // Adds what has arrived, waiting up to this long for some. Notes the ending if there is no more.
  void read(double seconds);
  void stop();

  struct Handles;

  std::unique_ptr<Handles> handles_;
  std::string received_;
  std::string errors_;
  std::optional<std::string> ending_;
};

}  // namespace clsweep::os
