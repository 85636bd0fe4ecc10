#include "runtime/library.hpp"

#include "kernels/notation.hpp"
#include "os/error.hpp"

namespace clsweep {
namespace {

// Each holds on to a queue that the application may have finished with.
constexpr std::size_t max_runners = 64;
// An application that makes a queue for each call never comes back to the earlier ones.
constexpr std::int64_t scratch_of_earlier_queues = 64 << 20;
constexpr std::size_t max_parsed_texts = 4096;

template <typename Value>
Value queue_info(cl_command_queue queue, cl_command_queue_info name) {
  return opencl::info<Value>("clGetCommandQueueInfo", clGetCommandQueueInfo, queue, name);
}

}  // namespace

Library::Library(Settings settings)
    : chooser_(std::move(settings), [this] { upgrade(); }),
      builder_(std::make_shared<BackgroundThread>([this] { upgrade(); })) {}

Library::~Library() {
  builder_->close();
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

  auto in_context = in_context_for(queue_info<cl_context>(queue, CL_QUEUE_CONTEXT),
                                   queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE));
  if (runners_.size() >= max_runners) runners_.pop_back();
  std::int64_t allowance = scratch_of_earlier_queues;
  for (const auto& runner : runners_) allowance = runner->keep_scratch_within(allowance);
  return *runners_.insert(runners_.begin(), std::make_shared<Runner>(queue, std::move(in_context),
                                                                     chooser_, *builder_));
}

std::shared_ptr<DeviceInContext> Library::in_context_for(cl_context context, cl_device_id device) {
  if (context == nullptr || device == nullptr) throw InputError("the context or device is null");
  const std::lock_guard lock(places_mutex_);
  std::erase_if(devices_, [](const auto& weak) { return weak.expired(); });
  for (const auto& weak : devices_) {
    auto in_context = weak.lock();
    if (in_context && in_context->context.get() == context && in_context->handle == device)
      return in_context;
  }
  auto in_context = std::make_shared<DeviceInContext>(context, device, chooser_.settings());
  devices_.push_back(in_context);
  return in_context;
}

Range Library::range_in(std::string_view text) {
  const std::lock_guard lock(texts_mutex_);
  if (const auto found = texts_.find(text); found != texts_.end()) return found->second;
  if (texts_.size() >= max_parsed_texts) texts_.clear();
  return texts_.emplace(text, parse_range(text)).first->second;
}

void Library::release(cl_context context) {
  const std::lock_guard no_upgrade(upgrade_mutex_);
  const std::lock_guard lock(mutex_);
  std::erase_if(runners_,
                [&](const auto& runner) { return runner->in_context()->context.get() == context; });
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
