#include "os/lifetime.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>
#include <vector>

namespace clsweep::os {
namespace {

struct Listeners {
  std::mutex mutex;
  std::vector<std::weak_ptr<ExitListener>> all;
};

// Never destroyed, and replaced in a child, where the mutex may belong to a thread that is gone.
std::atomic<Listeners*> listeners;
std::atomic<int> forks;

void tell_listeners() {
  Listeners* const known = listeners;
  if (known == nullptr) return;
  std::unique_lock lock(known->mutex);
  const auto all = known->all;
  lock.unlock();
  for (const auto& weak : all) {
    if (const auto listener = weak.lock()) listener->before_exit(false);
  }
}

// A driver's compiler makes static objects as it goes, and exit() destroys those before it calls a
// handler that is older. But it destroys the calling thread's own objects first of all.
struct ExitSentinel {
  ~ExitSentinel() { tell_listeners(); }
};

[[gnu::constructor]] void watch_process() {
  if (gettid() == getpid()) {
    thread_local const ExitSentinel sentinel;
  }
  pthread_atfork(nullptr, nullptr, [] {
    listeners = nullptr;
    ++forks;
  });
}

}  // namespace

void notify_before_exit(const std::weak_ptr<ExitListener>& listener) {
  if (listeners == nullptr) {
    auto fresh = std::make_unique<Listeners>();
    if (Listeners* none = nullptr; listeners.compare_exchange_strong(none, fresh.get())) {
      std::ignore = fresh.release();
      std::atexit(tell_listeners);
    }
  }
  Listeners& known = *listeners;
  const std::lock_guard lock(known.mutex);
  std::erase_if(known.all, [](const auto& weak) { return weak.expired(); });
  known.all.push_back(listener);
}

int fork_depth() { return forks; }

void start_background_thread(std::function<void()> work) {
  // A new thread inherits this one's mask.
  struct SignalsBlocked {
    sigset_t before{};
    SignalsBlocked() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &before);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
  } const blocked;
  std::thread(std::move(work)).detach();
}

FolderLock::FolderLock(const std::filesystem::path& folder)
    : file_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (file_ < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot open " + folder.string());
  }
  // A file system without locks still serves one process at a time.
  while (flock(static_cast<int>(file_), LOCK_EX) != 0 && errno == EINTR) {
  }
}

FolderLock::~FolderLock() {
  flock(static_cast<int>(file_), LOCK_UN);  // A child of fork() may hold a copy of the descriptor.
  close(static_cast<int>(file_));
}

}  // namespace clsweep::os
