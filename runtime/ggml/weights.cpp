#include "runtime/ggml/weights.hpp"

#include <fmt/format.h>
#include <ggml-backend-impl.h>

#include <utility>

namespace clsweep::ggml {

Weights::Key::Key(const ggml_tensor& tensor)
    : address(reinterpret_cast<std::uintptr_t>(tensor.data)),
      bytes(ggml_nbytes(&tensor)),
      k(tensor.ne[0]),
      type(tensor.type) {}

bool Weights::can_hold(const Product& product) const {
  // Training changes its parameters behind our back.
  return product.has_weights() && buffer_of(*product.b)->buft->context == this &&
         product.is_flat() && (product.b->flags & GGML_TENSOR_FLAG_PARAM) == 0;
}

bool Weights::admit(const Product& product) {
  const std::lock_guard lock(mutex_);
  return entry_for(product).is_admitted;
}

bool Weights::promise(const Product& product) {
  const std::lock_guard lock(mutex_);
  // A model may be loaded for a trial first.
  if (promised_.contains(product.b->name)) return true;
  std::size_t total = admitted_bytes_ + ggml_nbytes(product.b);
  for (const auto& [name, bytes] : promised_) total += bytes;
  if (total > accelerator_.room_for_weights) {
    tell_of_overflow(product, "GGML_CLSWEEP_MEMORY sets the limit");
    return false;
  }
  promised_[product.b->name] = ggml_nbytes(product.b);
  return true;
}

Weights::Entry& Weights::entry_for(const Product& product) {
  const Key key(*product.b);
  if (const auto found = entries_.find(key); found != entries_.end()) return found->second;
  promised_.clear();  // The loading is over.
  const bool fits = admitted_bytes_ + key.bytes <= accelerator_.room_for_weights;
  if (fits) admitted_bytes_ += key.bytes;
  if (!fits) tell_of_overflow(product, "GGML_CLSWEEP_MEMORY sets the limit");
  return entries_[key] = {.is_admitted = fits};
}

Plan Weights::plan_for(const Product& product, const cl::CommandQueue& queue) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entry_for(product);
  if (entry.plan || !entry.is_admitted) return entry.plan;
  try {
    entry.plan = prepared(product, queue);
  } catch (const std::exception& error) {
    // Drivers have many words for a full device, and other programs use it too.
    entry.is_admitted = false;
    admitted_bytes_ -= ggml_nbytes(product.b);
    tell_of_overflow(product, reason_for(error));
  }
  return entry.plan;
}

Plan Weights::prepared(const Product& product, const cl::CommandQueue& queue) const {
  clsweep_gemm_desc desc = product.described(accelerator_, plan_rows);
  desc.constant = CLSWEEP_CONSTANT_B;
  clsweep_plan made = nullptr;
  require_ok(clsweep_plan_gemm(nullptr, queue(), &desc, &made));
  Plan plan(made, clsweep_plan_destroy);
  const std::size_t bytes = ggml_nbytes(product.b);
  const cl::Buffer original(accelerator_.context, CL_MEM_READ_ONLY, bytes);
  queue.enqueueWriteBuffer(original, CL_TRUE, 0, bytes, product.b->data);
  clsweep_prepare_args args;
  clsweep_prepare_args_init(&args, original());
  require_ok(clsweep_plan_prepare(made, queue(), &args));
  queue.finish();  // Other queues may use the plan from now on.
  return plan;
}

void Weights::forget(const void* start, std::size_t bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(start);
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const auto& item) {
    const auto& [key, entry] = item;
    const bool overlaps = key.address < first + bytes && first < key.address + key.bytes;
    if (overlaps && entry.is_admitted) admitted_bytes_ -= key.bytes;
    return overlaps;
  });
}

void Weights::tell_of_overflow(const Product& product, std::string_view reason) {
  if (std::exchange(has_told_, true)) return;
  tell_user(fmt::format("weights that the device cannot take stay with the CPU, first {}: {}",
                        product.b->name, reason));
}

}  // namespace clsweep::ggml
