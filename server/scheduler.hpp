#pragma once

#include <condition_variable>
#include <list>
#include <thread>

#include "db/jobs.hpp"
#include "tuner/sweep/sweep.hpp"

namespace clsweep {

struct SchedulerSettings {
  SweepOptions sweep;  // a job brings its own budget
  bool tune_misses = false;
  double miss_seconds = 30;     // for each problem
  double hourly_seconds = 900;  // for all misses, on each piece of hardware
  std::function<void(const std::string&)> log = [](const std::string&) {};
};

// Runs the database's jobs, one at a time on each piece of hardware. Of several daemons that share
// a database, one does. Destroying it puts the jobs that are running back in the queue.
class Scheduler {
 public:
  Scheduler(fs::path database, std::vector<LocalDevice> devices, SchedulerSettings settings);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  // Makes it look at the database now, and not within the next half second.
  void wake();

 private:
  class Run;

  void supervise();
  void step();
  bool take_charge();
  void follow_runs();
  void start_queued_jobs();
  void queue_misses();
  [[nodiscard]] bool is_busy(const std::string& hardware) const;

  fs::path database_;
  std::vector<LocalDevice> devices_;
  SchedulerSettings settings_;
  Store store_;
  os::MachineLock charge_;
  bool in_charge_ = false;
  std::list<Run> runs_;

  std::mutex mutex_;
  std::condition_variable alarm_;
  bool woken_ = true;
  std::atomic<bool> stopping_;
  std::thread thread_;
};

}  // namespace clsweep
