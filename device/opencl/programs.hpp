#pragma once

#include <map>
#include <mutex>
#include <string>

#include "device/device.hpp"
#include "device/opencl/api.hpp"
#include "device/pressure.hpp"
#include "device/program.hpp"
#include "os/files.hpp"

namespace clsweep::opencl {

// Its message holds the compiler's log.
class BuildError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The built programs of one device in one context. Their binaries are kept on disk too, which is
// how one process builds for another. Safe from many threads.
class Programs {
 public:
  Programs(cl_context context, cl_device_id handle, const Device& device, fs::path cache,
           std::uintmax_t max_cache_bytes = cache_limit());

  [[nodiscard]] cl_context context() const { return context_; }

  // A build holds up only the threads that want the same program.
  Kernel kernel(const ProgramSource& source, const std::string& name);

  // Throws a BuildError if the driver says that the kernel, with the local memory that its
  // arguments now ask for, cannot run in work-groups of this size.
  void require_fit(const Kernel& kernel, const std::string& name, std::size_t group_size) const;

  // Of a kernel that is launched in work-groups of this size.
  [[nodiscard]] RegisterPressure pressure_of(const Kernel& kernel, std::size_t group_size) const;

  // Saves the binary even where that does not pay at each build. Call it after the program's first
  // launch: PoCL's binary then holds what it compiled for that launch too.
  void keep(const ProgramSource& source);

 private:
  struct Slot {
    std::mutex mutex;
    Program program;
  };

  [[nodiscard]] Program load_or_build(const ProgramSource& source);
  [[nodiscard]] Program from_source(const ProgramSource& source) const;
  [[nodiscard]] Program from_spirv(const ProgramSource& source) const;
  [[nodiscard]] Program from_binary(const std::string& binary, const ProgramSource& source) const;
  void build(const Program& program, const ProgramSource& source) const;

  cl_context context_;
  cl_device_id device_;
  std::string target_;
  bool binaries_pay_;
  bool kernel_limits_hold_;
  cl_ulong local_memory_bytes_;
  std::int64_t max_group_size_;
  fs::path cache_;
  ShelfWriter shelf_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Slot>> slots_;
};

}  // namespace clsweep::opencl
