#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "worker/worker.hpp"

namespace clsweep {

// Workers that build side by side, each in a process of its own, since drivers' compilers do not
// gain from threads. For one thread at a time.
class BuildPool {
 public:
  struct Built {
    std::int64_t ticket;
    std::optional<Report> report;  // nothing if the build was given up
    double seconds;
  };

  BuildPool(const LocalDevice& local, WorkerLimits limits, int jobs);
  BuildPool(const BuildPool&) = delete;
  BuildPool& operator=(const BuildPool&) = delete;
  ~BuildPool();

  void submit(std::int64_t ticket, Case subject, Action action = Action::build);
  // Submitted and not yet collected.
  [[nodiscard]] int outstanding() const { return outstanding_; }
  // Waits up to this long for a first one. Throws if workers cannot work at all.
  std::vector<Built> collect(double seconds);
  // Gives up on all that is outstanding.
  void cancel();

 private:
  void work(Worker worker);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::pair<std::int64_t, Request>> waiting_;
  std::vector<Built> finished_;
  std::exception_ptr trouble_;
  bool closing_ = false;
  std::atomic<bool> cancelling_ = false;
  int outstanding_ = 0;
  std::vector<std::jthread> threads_;
};

// One for each core, less those that a GPU's timing needs.
int default_jobs(const Device& device);

}  // namespace clsweep
