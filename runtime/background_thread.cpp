#include "runtime/background_thread.hpp"

namespace clsweep {

void BackgroundThread::wake() {
  const std::lock_guard lock(mutex_);
  if (fork_depth_ < 0) {
    os::notify_before_exit(weak_from_this());
    os::start_background_thread([self = shared_from_this()] { self->run(); });
    fork_depth_ = os::fork_depth();
  }
  woken_ = true;
  changed_.notify_one();
}

void BackgroundThread::close() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    changed_.notify_one();
  }
  const std::lock_guard has_ended(working_);
}

void BackgroundThread::run() {
  while (true) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return woken_ || closing_; });
      woken_ = false;
    }
    const std::lock_guard working(working_);
    if (closing_) return;
    work_();
  }
}

}  // namespace clsweep
