#include "runtime/overlap.hpp"

#include <fmt/core.h>

#include <numeric>

#include "os/error.hpp"

namespace clsweep {

BufferStart BufferStart::of(cl_mem buffer) {
  using opencl::buffer_info;
  BufferStart start{buffer};
  if (auto* const parent = buffer_info<cl_mem>(buffer, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    start = {parent, static_cast<std::int64_t>(buffer_info<std::size_t>(buffer, CL_MEM_OFFSET))};
  }
  const auto* const host = buffer_info<void*>(start.owner, CL_MEM_HOST_PTR);
  if (host == nullptr ||
      (buffer_info<cl_mem_flags>(start.owner, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR) == 0)
    return start;
  return {nullptr, static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(host)) + start.byte};
}

bool BufferStart::is_aligned() const {
  constexpr std::int64_t widest_access = 128;
  return owner != nullptr || byte % widest_access == 0;
}

Footprint::Footprint(const BufferStart& start, std::int64_t bytes)
    : owner_(start.owner), first_(start.byte), end_(start.byte + bytes), run_bytes_(bytes) {}

Footprint::Footprint(const BufferStart& start, const Tensor& shape, const Placement& place)
    : owner_(start.owner),
      first_(start.byte + bytes_of(shape.type, place.offset)),
      end_(start.byte + bytes_spanned(shape, place)),
      run_bytes_(bytes_of(shape.type, shape.length)),
      lines_{bytes_of(shape.type, place.ld), shape.lines - 1},
      matrices_{bytes_of(shape.type, place.stride), shape.count - 1} {}

// Walking on from our first run and back from the other's last, the steps of both add up. Two runs
// meet if that sum covers the distance between those two, give or take their lengths.
bool Footprint::has_run_that_meets(const Footprint& other) const {
  std::array all{lines_, matrices_, other.lines_, other.matrices_};
  std::ranges::sort(all, std::greater(), &Steps::bytes);
  // Equal steps count as one kind, so panels of one matrix take no search.
  std::size_t kinds = 0;
  for (const Steps steps : all) {
    if (steps.bytes == 0 || steps.most == 0) continue;
    if (kinds > 0 && all.at(kinds - 1).bytes == steps.bytes) {
      all.at(kinds - 1).most += steps.most;
    } else {
      all.at(kinds++) = steps;
    }
  }
  const std::int64_t distance = other.end_ - other.run_bytes_ - first_;
  return can_add_up_to(std::span(all).first(kinds), distance - run_bytes_ + 1,
                       distance + other.run_bytes_ - 1);
}

// The longest steps come first.
bool Footprint::can_add_up_to(std::span<const Steps> kinds, std::int64_t least, std::int64_t most) {
  if (most < 0) return false;
  if (least <= 0) return true;
  std::int64_t unit = 0;
  std::int64_t reach = 0;
  for (const Steps& steps : kinds) {
    unit = std::gcd(unit, steps.bytes);
    reach += steps.bytes * steps.most;
  }
  if (unit == 0 || most / unit * unit < least) return false;
  const auto [bytes, limit] = kinds.front();
  const std::int64_t left_to_these = least - (reach - bytes * limit);
  for (std::int64_t count = left_to_these > 0 ? ceil_div(left_to_these, bytes) : 0;
       count <= limit && count * bytes <= most; ++count) {
    if (can_add_up_to(kinds.subspan(1), least - count * bytes, most - count * bytes)) return true;
  }
  return false;
}

void refuse_overlap(const Problem& problem, Role input) {
  throw InputError(fmt::format("{} is written, and overlaps {}, which is read",
                               name_of(problem, Role::c), name_of(problem, input)));
}

}  // namespace clsweep
