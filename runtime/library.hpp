#pragma once

#include "kernels/range.hpp"
#include "runtime/runner.hpp"

namespace clsweep {

// What lies behind a handle. Safe from many threads.
class Library {
 public:
  explicit Library(Settings settings);
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library();

  Chooser& chooser() { return chooser_; }
  std::shared_ptr<Runner> runner_for(cl_command_queue queue);
  std::shared_ptr<DeviceInContext> in_context_for(cl_context context, cl_device_id device);
  // Parses each text once, since that takes longer than a warm call.
  Range range_in(std::string_view text);
  // These wait for a build in the background, which holds its context.
  void release(cl_context context);
  void release_all();

  // Whether this is a child of fork(), which lacks the thread that may have held any of our locks.
  [[nodiscard]] bool inherited() const {
    return builder_->inherited() || (chooser_.link() != nullptr && chooser_.link()->inherited());
  }
  // Throws an InputError if so.
  void require_own() const;

 private:
  void upgrade();

  Chooser chooser_;
  std::shared_ptr<BackgroundThread> builder_;  // for calls that run on stand-ins
  std::mutex upgrade_mutex_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Runner>> runners_;  // the one used last comes first
  std::mutex places_mutex_;
  std::vector<std::weak_ptr<DeviceInContext>> devices_;  // runners and plans keep them alive
  std::mutex texts_mutex_;
  std::map<std::string, Range, std::less<>> texts_;
};

// The one that the process shares. It is never destroyed: at exit, the driver may already be gone.
const std::shared_ptr<Library>& shared_library(Settings (*settings)() = Settings::from_environment);

}  // namespace clsweep
