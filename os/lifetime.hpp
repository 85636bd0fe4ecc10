// What a library must know of the process that has loaded it: its end, its forks and its signals.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>

namespace clsweep::os {

class ExitListener {
 public:
  virtual ~ExitListener() = default;
  // May be called more than once. If `alone`, the other threads are gone, and must not be waited
  // for.
  virtual void before_exit(bool alone) noexcept = 0;
};

// Calls the listener, if it still lives, as early in exit() as can be. A child of fork() does not
// inherit its parent's listeners.
void notify_before_exit(const std::weak_ptr<ExitListener>& listener);

// Greater in a child of fork() than in its parent.
int fork_depth();

// Nobody joins the thread, and it takes none of the application's signals.
void start_background_thread(std::function<void()> work);

// Waits until no other process holds this folder's lock. It leaves no file behind.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  std::intptr_t file_;
};

}  // namespace clsweep::os
