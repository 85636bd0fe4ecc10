#pragma once

#include <map>
#include <mutex>
#include <string>

#include "device/device.hpp"
#include "device/opencl/api.hpp"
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
  Programs(cl_context context, cl_device_id handle, const Device& device, fs::path cache);

  Kernel kernel(const ProgramSource& source, const std::string& name);

 private:
  [[nodiscard]] Program load_or_build(const ProgramSource& source) const;
  [[nodiscard]] Program from_binary(const std::string& binary, const std::string& options) const;
  void build(const Program& program, const std::string& options) const;

  cl_context context_;
  cl_device_id device_;
  std::string target_;
  fs::path cache_;
  std::mutex mutex_;
  std::map<std::string, Program> built_;
};

}  // namespace clsweep::opencl
