#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "device/program.hpp"
#include "kernels/problem.hpp"

namespace clsweep {

// These two are filled in at each call, as the buffers are.
enum class Scalar : std::uint8_t { alpha, beta, slope, zero, one };
struct OffsetOf {
  Role tensor;
  std::int64_t skipped = 0;  // elements, added to the call's offset
};

struct LocalMemory {
  std::int64_t bytes;
};

// 32-bit words that are zero when a launch starts, and that it leaves so. They are the library's
// own, since scratch memory may be the caller's and hold anything.
struct Counters {
  std::int64_t count;
};

// A 2D image whose pixels hold four elements each.
struct ImageShape {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t element_bytes = 0;  // 4 for floats, or 2 for bits

  [[nodiscard]] std::int64_t bytes() const { return width * height * 4 * element_bytes; }
  [[nodiscard]] bool covers(const ImageShape& other) const {
    return element_bytes == other.element_bytes && width >= other.width && height >= other.height;
  }
  bool operator==(const ImageShape&) const = default;
};

// One of Plan::images. They are the library's own too, and may be larger than the plan asks.
struct ScratchImage {
  std::size_t index;
};
inline constexpr std::size_t max_images = 2;

// An int4. NVIDIA's driver spends nearly 0.1 us of each launch on each argument, whatever its size.
using Quad = std::array<std::int32_t, 4>;

using Argument = std::variant<Role, Scalar, OffsetOf, LocalMemory, std::int32_t, std::int64_t,
                              Counters, Quad, ScratchImage>;

// Work sizes as OpenCL takes them. With no local sizes, the driver chooses.
struct Grid {
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;
};

struct Launch {
  ProgramSource program;
  std::string kernel;
  std::int64_t groups = 1;
  std::int64_t group_size = 1;
  std::vector<Argument> arguments;
  std::optional<Grid> own_grid;  // in place of one row of `groups`

  [[nodiscard]] Grid grid() const {
    return own_grid.value_or(Grid{{static_cast<std::size_t>(groups * group_size)},
                                  {static_cast<std::size_t>(group_size)}});
  }
};

// Launches that run one after another.
struct Plan {
  std::vector<Launch> launches;
  std::int64_t scratch_bytes = 0;
  Type scalar_type = Type::f32;  // of alpha, beta and the slope
  std::vector<ImageShape> images;
  bool has_narrow_offsets = false;  // each OffsetOf is an int, for a device that has no `long`
  bool bundles_values = false;      // see bundle.hpp

  [[nodiscard]] std::int64_t image_bytes() const {
    std::int64_t bytes = 0;
    for (const ImageShape& shape : images) bytes += shape.bytes();
    return bytes;
  }

  // Returns where the new part of the scratch buffer starts.
  std::int64_t reserve_scratch(std::int64_t bytes) {
    constexpr std::int64_t alignment = 256;
    const std::int64_t start = round_up(scratch_bytes, alignment);
    scratch_bytes = start + bytes;
    return start;
  }
};

}  // namespace clsweep
