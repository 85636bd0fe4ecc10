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
    : context_(context),
      queue_(queue),
      bytes_(
          std::min({round_up(static_cast<std::int64_t>(caches_held * cache_bytes), turn_alignment),
                    most_cold_bytes, device.max_buffer_bytes / turn_alignment * turn_alignment})),
      buffer_(opencl::create_buffer(context, bytes_)) {}

bool ColdCopies::fill_for(const Problem& problem, const Preparation& preparation,
                          const Bindings& bindings) {
  role_ = constant_of(problem).value();
  const auto shape = prepared_image(problem, preparation.call);
  is_image_ = shape.has_value();
  if (shape) return fill_images(*shape, bindings[role_]);
  return fill_buffer(preparation.type, preparation.call.prepared_bytes, bindings[role_]);
}

// Each is an allocation of its own, so a small operand's copies may stay in a large cache.
bool ColdCopies::fill_images(const ImageShape& shape, cl_mem original) {
  constexpr std::int64_t most_images = 64;
  if (2 * shape.bytes() > bytes_) return false;
  if (std::exchange(shape_, shape) != shape) images_.clear();
  const std::array<std::size_t, 3> origin{},
      region{static_cast<std::size_t>(shape.width), static_cast<std::size_t>(shape.height), 1};
  while (std::ssize(images_) < std::min(bytes_ / shape.bytes(), most_images)) {
    cl_mem image = images_.emplace_back(create_image(context_, shape)).get();
    opencl::check(clEnqueueCopyImage(queue_, original, image, origin.data(), origin.data(),
                                     region.data(), 0, nullptr, nullptr),
                  "clEnqueueCopyImage");
  }
  return true;
}

bool ColdCopies::fill_buffer(Type type, std::int64_t bytes, cl_mem original) {
  const std::int64_t turn_bytes =
      round_up(bytes, turn_alignment * (is_quantised(type) ? size_of(type) : 1));
  if (2 * turn_bytes > bytes_) return false;
  // Any operand's values will do for another's of the same type, unless they come in blocks.
  const bool is_filled = type_ == type && (turn_bytes_ == turn_bytes || !is_quantised(type));
  type_ = type;
  turn_bytes_ = turn_bytes;
  if (is_filled) return true;

  const auto copy = [&](cl_mem from, std::int64_t to, std::int64_t count) {
    opencl::check(
        clEnqueueCopyBuffer(queue_, from, buffer_.get(), 0, to, count, 0, nullptr, nullptr),
        "clEnqueueCopyBuffer");
  };
  copy(original, 0, bytes);
  std::int64_t filled = is_quantised(type) ? turn_bytes : bytes;
  for (; filled < bytes_; filled *= 2)
    copy(buffer_.get(), filled, std::min(filled, bytes_ - filled));
  next_byte_ = 0;
  return true;
}

void ColdCopies::take_turn(Bindings& bindings) {
  if (is_image_) {
    bindings[role_] = images_[next_image_++ % images_.size()].get();
    return;
  }
  if (next_byte_ + turn_bytes_ > bytes_) next_byte_ = 0;
  bindings[role_] = buffer_.get();
  bindings.offsets.at(static_cast<std::size_t>(role_)) =
      next_byte_ / size_of(*type_) * block_of(*type_).values;
  next_byte_ += turn_bytes_;
}

}  // namespace clsweep
