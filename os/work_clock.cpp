#include "os/work_clock.hpp"

#include <thread>

#include "os/clock.hpp"

namespace clsweep {
namespace {

// Its thread looks at the time often, so a long gap means that the process did not run.
class FreezeWatch {
 public:
  FreezeWatch() {
    std::thread([this] {
      for (;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) look();
    }).detach();
  }

  // The time now, and how much of it was frozen.
  std::pair<double, double> look() {
    constexpr double longest_stall = 0.7;
    const std::lock_guard lock(mutex_);
    const double time = now();
    if (time - last_look_ > longest_stall) frozen_ += time - last_look_;
    last_look_ = time;
    return {time, frozen_};
  }

 private:
  std::mutex mutex_;
  double last_look_ = now();
  double frozen_ = 0;
};

FreezeWatch& freeze_watch() {
  static auto* const watch = new FreezeWatch;  // Its thread outlives main.
  return *watch;
}

}  // namespace

double frozen_seconds() { return freeze_watch().look().second; }

WorkClock& WorkClock::of_process() {
  static WorkClock clock;
  return clock;
}

double WorkClock::base_seconds() const {
  if (this != &of_process()) return of_process().seconds();
  const auto [time, frozen] = freeze_watch().look();
  return time - frozen;
}

double WorkClock::seconds() const {
  const std::lock_guard lock(mutex_);
  return (holders_ > 0 ? held_since_ : base_seconds()) - held_seconds_;
}

void WorkClock::hold() {
  const std::lock_guard lock(mutex_);
  if (holders_++ == 0) held_since_ = base_seconds();
}

void WorkClock::release() {
  const std::lock_guard lock(mutex_);
  if (--holders_ == 0) held_seconds_ += base_seconds() - held_since_;
}

}  // namespace clsweep
