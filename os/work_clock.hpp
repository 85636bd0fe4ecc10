// Time that counts against a budget or a deadline.
#pragma once

#include <mutex>

namespace clsweep {

// Only differences mean anything. Safe from many threads.
class Clock {
 public:
  Clock() = default;
  Clock(const Clock&) = delete;
  Clock& operator=(const Clock&) = delete;
  virtual ~Clock() = default;

  [[nodiscard]] virtual double seconds() const = 0;
};

// How long this process has been frozen in all, as by SIGSTOP or docker pause. The first call
// starts a thread that keeps watch.
double frozen_seconds();

// It stands still while the process is frozen, and while it is held.
class WorkClock final : public Clock {
 public:
  // Holding this one holds all others.
  static WorkClock& of_process();

  [[nodiscard]] double seconds() const override;
  void hold();
  void release();

 private:
  [[nodiscard]] double base_seconds() const;

  mutable std::mutex mutex_;
  int holders_ = 0;
  double held_since_ = 0;
  double held_seconds_ = 0;
};

}  // namespace clsweep
