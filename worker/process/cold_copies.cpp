#include "worker/process/cold_copies.hpp"

#include <utility>

namespace clsweep {
namespace {

// So that an operand of twice the cache's size still has two copies.
constexpr double caches_held = 4;
constexpr std::int64_t most_cold_bytes = 1 << 30;
constexpr std::int64_t turn_alignment = 256;

}  // namespace

ColdCopies::ColdCopies(cl_context context, cl_command_queue queue, const Device& device,
                       double cache_bytes)
    : queue_(queue),
      bytes_(
          std::min({round_up(static_cast<std::int64_t>(caches_held * cache_bytes), turn_alignment),
                    most_cold_bytes, device.max_buffer_bytes / turn_alignment * turn_alignment})),
      buffer_(opencl::create_buffer(context, bytes_)) {}

bool ColdCopies::fill_for(const Case& subject, const Bindings& bindings) {
  role_ = constant_of(subject.problem).value();
  const Tensor shape = tensor(subject.problem, role_);
  offset_ = subject.call[role_].offset;
  turn_bytes_ = round_up(bytes_spanned(shape, subject.call[role_]), turn_alignment);
  if (2 * turn_bytes_ > bytes_) return false;
  if (std::exchange(type_, shape.type) == shape.type) return true;

  // Any operand's values will do for another's of the same type.
  const auto copy = [&](cl_mem from, std::int64_t start, std::int64_t to, std::int64_t bytes) {
    opencl::check(
        clEnqueueCopyBuffer(queue_, from, buffer_.get(), start, to, bytes, 0, nullptr, nullptr),
        "clEnqueueCopyBuffer");
  };
  std::int64_t filled = bytes_of(
      shape.type, shape.length * (subject.call == dense_call(subject.problem) ? shape.lines : 1));
  copy(bindings[role_], bytes_of(shape.type, bindings.offsets.at(static_cast<std::size_t>(role_))),
       0, filled);
  for (; filled < bytes_; filled *= 2)
    copy(buffer_.get(), 0, filled, std::min(filled, bytes_ - filled));
  next_byte_ = 0;
  return true;
}

void ColdCopies::take_turn(Bindings& bindings) {
  if (next_byte_ + turn_bytes_ > bytes_) next_byte_ = 0;
  bindings[role_] = buffer_.get();
  bindings.offsets.at(static_cast<std::size_t>(role_)) = next_byte_ / size_of(*type_) + offset_;
  next_byte_ += turn_bytes_;
}

}  // namespace clsweep
