#include "worker/turn.hpp"

#include <fmt/core.h>

#include <thread>
#include <utility>

#include "os/error.hpp"
#include "os/quantity.hpp"

namespace clsweep {
namespace {

constexpr double quiet_seconds = 2;

double most_seconds_to_wait() {
  constexpr const char* variable = "CLSWEEP_LOCK_WAIT";
  const auto text = os::environment(variable);
  if (!text) return 180;
  if (const auto seconds = parse_seconds(*text)) return *seconds;
  throw InputError(fmt::format("{} must be a time, such as 90s or 10m", variable));
}

// This process's turns. Waiting for one of those is a part of its own work.
class OwnTurns {
 public:
  static OwnTurns& all() {
    static OwnTurns turns;
    return turns;
  }

  int add(const std::string& hardware, int change) {
    const std::lock_guard lock(mutex_);
    return counts_[hardware] += change;
  }
  // Whether the user has yet to hear of this holder.
  bool is_news(const std::string& holder) {
    const std::lock_guard lock(mutex_);
    return std::exchange(announced_, holder) != holder;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, int> counts_;
  std::string announced_;
};

// One wait for other processes.
class Wait {
 public:
  explicit Wait(WorkClock* clock) : clock_(clock) {
    if (clock_ != nullptr) clock_->hold();
  }
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;
  ~Wait() {
    if (clock_ != nullptr) clock_->release();
  }

  void go_on(const std::string& hardware, const os::MachineLock& lock) {
    const double waited = WorkClock::of_process().seconds() - start_;
    const std::string_view what = hardware == "cpu" ? "the CPU" : "the device";
    if (waited > limit_) {
      throw DeviceBusy(
          fmt::format("gave up after {:.3g} s of waiting for {}, which {} holds. CLSWEEP_LOCK_WAIT "
                      "sets that time",
                      limit_, what, lock.holder()));
    }
    if (waited < quiet_seconds || std::exchange(announced_, true)) return;
    if (const std::string holder = lock.holder(); OwnTurns::all().is_news(holder))
      fmt::print(stderr, "clsweep: waiting up to {:.3g} s for {}, which {} holds\n", limit_, what,
                 holder);
  }

 private:
  WorkClock* clock_;
  double limit_ = most_seconds_to_wait();
  double start_ = WorkClock::of_process().seconds();
  bool announced_ = false;
};

}  // namespace

Turn::Turn(std::string hardware, os::MachineLock::Mode mode,
           const std::function<bool()>& should_stop, WorkClock* clock)
    : hardware_(std::move(hardware)), lock_(hardware_) {
  // Whoever holds the gate goes next, so that no process starves.
  const os::MachineLock gate(hardware_ + "-gate");
  std::optional<Wait> wait;
  const auto wait_for = [&](const os::MachineLock& lock, os::MachineLock::Mode wanted) {
    while (!lock.try_lock(wanted)) {
      if (should_stop()) throw Stopped();
      if (OwnTurns::all().add(hardware_, 0) > 0) {
        wait.reset();
      } else {
        // The gate may be held by a thread of this process, which is waiting for the lock.
        (wait ? *wait : wait.emplace(clock)).go_on(hardware_, lock_);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  };
  wait_for(gate, os::MachineLock::Mode::exclusive);
  wait_for(lock_, mode);
  OwnTurns::all().add(hardware_, 1);
}

Turn::~Turn() { OwnTurns::all().add(hardware_, -1); }

}  // namespace clsweep
