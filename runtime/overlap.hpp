// Whether two tensors share memory.
#pragma once

#include <span>

#include "device/opencl/api.hpp"
#include "kernels/call.hpp"

namespace clsweep {

// Where a buffer starts. Buffers can share memory only if they have the same owner.
struct BufferStart {
  cl_mem owner = nullptr;  // itself, or its parent; null for the application's own memory
  std::int64_t byte = 0;   // within the owner, or else the address

  static BufferStart of(cl_mem buffer);
  // A buffer over the application's own memory may start anywhere.
  [[nodiscard]] bool is_aligned() const;
};

// The bytes that a tensor occupies, without the gaps between its lines and matrices.
class Footprint {
 public:
  Footprint() = default;  // of nothing
  Footprint(const BufferStart& start, std::int64_t bytes);
  Footprint(const BufferStart& start, const Tensor& shape, const Placement& place);

  // Exact, however the two interleave.
  [[nodiscard]] bool overlaps(const Footprint& other) const {
    return owner_ == other.owner_ && first_ < other.end_ && other.first_ < end_ &&
           has_run_that_meets(other);
  }

 private:
  // Up to `most` steps of so many bytes.
  struct Steps {
    std::int64_t bytes = 0;
    std::int64_t most = 0;
  };

  [[nodiscard]] bool has_run_that_meets(const Footprint& other) const;
  static bool can_add_up_to(std::span<const Steps> kinds, std::int64_t least, std::int64_t most);

  cl_mem owner_ = nullptr;
  std::int64_t first_ = 0;
  std::int64_t end_ = 0;
  std::int64_t run_bytes_ = 0;
  Steps lines_;
  Steps matrices_;
};

// Throws the InputError for an output that overlaps this input.
[[noreturn]] void refuse_overlap(const Problem& problem, Role input);

}  // namespace clsweep
