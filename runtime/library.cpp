#include "runtime/library.hpp"

#include "os/error.hpp"

namespace clsweep {
namespace {

// Each holds on to a queue that the application may have finished with.
constexpr std::size_t max_runners = 64;

template <typename Value>
Value queue_info(cl_command_queue queue, cl_command_queue_info name) {
  return opencl::info<Value>("clGetCommandQueueInfo", clGetCommandQueueInfo, queue, name);
}

}  // namespace

Library::Library(Settings settings) : chooser_(std::move(settings), [this] { upgrade(); }) {}

Library::~Library() {
  if (chooser_.link() != nullptr) chooser_.link()->close();
}

std::shared_ptr<Runner> Library::runner_for(cl_command_queue queue) {
  if (queue == nullptr) throw InputError("the queue is null");
  const std::lock_guard lock(mutex_);
  if (const auto found = std::ranges::find(runners_, queue, &Runner::queue);
      found != runners_.end()) {
    std::rotate(runners_.begin(), found, found + 1);
    return runners_.front();
  }

  auto* const context = queue_info<cl_context>(queue, CL_QUEUE_CONTEXT);
  auto* const device = queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE);
  const auto sibling = std::ranges::find_if(runners_, [&](const auto& runner) {
    return runner->place()->context.get() == context && runner->place()->handle == device;
  });
  auto place = sibling != runners_.end()
                   ? (*sibling)->place()
                   : std::make_shared<DeviceInContext>(context, device, chooser_.settings());
  if (runners_.size() >= max_runners) runners_.pop_back();
  return *runners_.insert(runners_.begin(),
                          std::make_shared<Runner>(queue, std::move(place), chooser_));
}

void Library::release(cl_context context) {
  const std::lock_guard no_upgrade(upgrade_mutex_);
  const std::lock_guard lock(mutex_);
  std::erase_if(runners_,
                [&](const auto& runner) { return runner->place()->context.get() == context; });
}

void Library::release_all() {
  const std::lock_guard no_upgrade(upgrade_mutex_);
  const std::lock_guard lock(mutex_);
  runners_.clear();
}

void Library::require_own() const {
  if (inherited()) throw InputError("the handle was in use before fork(); create another");
}

void Library::upgrade() {
  const std::lock_guard upgrading(upgrade_mutex_);
  std::unique_lock lock(mutex_);
  const auto runners = runners_;
  lock.unlock();
  for (const auto& runner : runners) runner->upgrade();
}

const std::shared_ptr<Library>& shared_library() {
  static std::atomic<const std::shared_ptr<Library>*> shared;
  const auto* seen = shared.load();
  if (seen != nullptr && !(*seen)->inherited()) return *seen;
  auto fresh = std::make_unique<const std::shared_ptr<Library>>(
      std::make_shared<Library>(Settings::from_environment()));
  return shared.compare_exchange_strong(seen, fresh.get()) ? *fresh.release() : *seen;
}

}  // namespace clsweep
