#include "os/lifetime.hpp"

#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

#include "os/hash.hpp"
#include "os/windows/common.hpp"

namespace clsweep::os {
namespace {

struct Listeners {
  std::mutex mutex;
  std::vector<std::weak_ptr<ExitListener>> all;
};

Listeners& listeners() {
  static auto* const never_destroyed = new Listeners();
  return *never_destroyed;
}

// A DLL's exit handlers run after Windows has ended every other thread, wherever it was.
void tell_listeners() {
  const std::unique_lock lock(listeners().mutex, std::try_to_lock);
  if (!lock) return;
  for (const auto& weak : listeners().all) {
    if (const auto listener = weak.lock()) listener->before_exit(true);
  }
}

// As on Linux, unloading the library leaves its code in place for its threads and its handler.
void pin_this_library() {
  HMODULE self = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<LPCWSTR>(&pin_this_library), &self);
}

}  // namespace

void notify_before_exit(const std::weak_ptr<ExitListener>& listener) {
  [[maybe_unused]] static const int registered = (pin_this_library(), std::atexit(tell_listeners));
  const std::lock_guard lock(listeners().mutex);
  std::erase_if(listeners().all, [](const auto& weak) { return weak.expired(); });
  listeners().all.push_back(listener);
}

int fork_depth() { return 0; }

void start_background_thread(std::function<void()> work) {
  pin_this_library();
  std::thread(std::move(work)).detach();
}

// Windows cannot lock a folder, so a mutex is named after it.
FolderLock::FolderLock(const fs::path& folder) {
  const std::string name = "clsweep-" + hash_of(utf8(fs::canonical(folder)));
  HANDLE mutex = CreateMutexW(nullptr, FALSE, wide(name).c_str());
  require(mutex != nullptr, "lock " + utf8(folder));
  WaitForSingleObject(mutex, INFINITE);
  file_ = reinterpret_cast<std::intptr_t>(mutex);
}

FolderLock::~FolderLock() {
  ReleaseMutex(reinterpret_cast<HANDLE>(file_));
  CloseHandle(reinterpret_cast<HANDLE>(file_));
}

}  // namespace clsweep::os
