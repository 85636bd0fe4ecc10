#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "kernels/problem.hpp"
#include "os/files.hpp"
#include "os/lifetime.hpp"

namespace clsweep {

// Adds the calls that an application makes to a workload file, which other handles and processes
// may be adding to as well. Safe from many threads.
class Recorder : public os::ExitListener, public std::enable_shared_from_this<Recorder> {
 public:
  explicit Recorder(const fs::path& file);
  ~Recorder() override;

  void add(const Problem& problem);
  void before_exit(bool alone) noexcept override;

 private:
  void write() noexcept;

  fs::path file_;
  std::recursive_mutex mutex_;  // an application may call exit() from a signal handler
  std::map<Problem, std::int64_t> unwritten_;
  double write_at_ = 0;
  std::atomic<int> fork_depth_ = -1;  // of the process that made these calls
  bool has_complained_ = false;
};

}  // namespace clsweep
