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

  auto place = place_for(queue_info<cl_context>(queue, CL_QUEUE_CONTEXT),
                         queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE));
  if (runners_.size() >= max_runners) runners_.pop_back();
  return *runners_.insert(runners_.begin(),
                          std::make_shared<Runner>(queue, std::move(place), chooser_));
}

std::shared_ptr<DeviceInContext> Library::place_for(cl_context context, cl_device_id device) {
  if (context == nullptr || device == nullptr) throw InputError("the context or device is null");
  const std::lock_guard lock(places_mutex_);
  std::erase_if(places_, [](const auto& weak) { return weak.expired(); });
  for (const auto& weak : places_) {
    auto place = weak.lock();
    if (place && place->context.get() == context && place->handle == device) return place;
  }
  auto place = std::make_shared<DeviceInContext>(context, device, chooser_.settings());
  places_.push_back(place);
  return place;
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

const std::shared_ptr<Library>& shared_library(Settings (*settings)()) {
  static std::atomic<const std::shared_ptr<Library>*> shared;
  const auto* seen = shared.load();
  if (seen != nullptr && !(*seen)->inherited()) return *seen;
  auto fresh =
      std::make_unique<const std::shared_ptr<Library>>(std::make_shared<Library>(settings()));
  return shared.compare_exchange_strong(seen, fresh.get()) ? *fresh.release() : *seen;
}

}  // namespace clsweep
