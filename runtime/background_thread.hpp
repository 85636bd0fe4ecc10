#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>

#include "os/lifetime.hpp"

namespace clsweep {

// Does one piece of work whenever it is woken. The thread starts at the first wake and keeps this
// object alive, so that nobody has to join it. Safe from many threads.
class BackgroundThread : public os::ExitListener,
                         public std::enable_shared_from_this<BackgroundThread> {
 public:
  explicit BackgroundThread(std::function<void()> work) : work_(std::move(work)) {}

  void wake();
  // When this returns, the work is not running and never will.
  void close();
  [[nodiscard]] bool closing() const { return closing_; }
  void before_exit(bool alone) noexcept override {
    if (!alone) close();
  }

  // Whether this process is a child of fork(), and the thread its parent's.
  [[nodiscard]] bool inherited() const {
    const int depth = fork_depth_;
    return depth >= 0 && depth != os::fork_depth();
  }

 private:
  void run();

  std::atomic<int> fork_depth_ = -1;
  std::atomic<bool> closing_ = false;
  std::recursive_mutex working_;  // a driver may call exit() in the middle of a build
  std::function<void()> work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;
};

}  // namespace clsweep
