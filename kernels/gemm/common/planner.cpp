#include "kernels/gemm/common/planner.hpp"

#include <numeric>

#include "device/quirks.hpp"

namespace clsweep::gemm {

std::optional<bool> is_k_major(PreparedAs copy) {
  if (copy == PreparedAs::k_major || copy == PreparedAs::blocks) return true;
  if (copy == PreparedAs::row_contiguous || copy == PreparedAs::panels || copy == PreparedAs::image)
    return false;
  return std::nullopt;
}

bool has_half_sums(const Gemm& problem, const Device& device) {
  return problem.half_sums && device.has("cl_khr_fp16");
}

// One unit reads all of a tile's parts. Past this, a launch on the whole device is done sooner.
std::int64_t most_joined_bytes(const Device& device) {
  return has_quirk(device, Quirk::fences_the_device) ? 512 << 10 : 0;
}

Planner::Planner(const Gemm& problem, const Device& device, std::array<Scalar, 2> scalars,
                 Plan start)
    : problem_(problem),
      device_(device),
      scalars_(scalars),
      plan_(std::move(start)),
      split_depth_(problem.k) {
  plan_.scalar_type = sum_type(problem.out == IntegerOutput::i32 ? problem.type : Type::f32);
}

// Even if one part remains, it goes through the reduction, so that a smaller k runs the same
// programs.
void Planner::split_k(std::int64_t parts, std::int64_t step) {
  wanted_parts_ = parts;
  if (parts > 1) split_depth_ = round_up(ceil_div(problem_.k, parts), step);
}

void Planner::allow_joining(std::int64_t tile_m, std::int64_t tile_n,
                            std::int64_t sums_of_a_holder) {
  const std::int64_t quad_bytes = 4 * size_of(sum_type(problem_.type));
  const std::int64_t tile_quads = tile_m * tile_n / 4;
  const bool joins =
      wanted_parts_ > 1 && wanted_parts_ * tile_quads * quad_bytes <= most_joined_bytes(device_);
  define("JOINS", joins ? 1 : 0);
  if (!joins) return;
  define("HELD_QUADS", ceil_div(sums_of_a_holder, 4));
  define("PARTS_AT_ONCE", std::clamp<std::int64_t>(64 / sums_of_a_holder, 1, 8));
  const std::int64_t parts = tiles(tile_m, tile_n);
  joining_ = {Role::scratch, reserve_scratch(as_int(parts * tile_quads) * quad_bytes) / quad_bytes,
              Counters{parts / ceil_div(problem_.k, split_depth_)}};
}

void Planner::define(const Config& config, std::initializer_list<const char*> names) {
  for (const char* name : names) define(name, config.at(name));
}

std::int64_t Planner::tiles(std::int64_t tile_m, std::int64_t tile_n) const {
  return as_int(ceil_div(problem_.m, tile_m) * ceil_div(problem_.n, tile_n) * problem_.batch *
                ceil_div(problem_.k, split_depth_));
}

KernelArguments Planner::arguments_for(const Addressing& addressing, bool partial) const {
  KernelArguments arguments{as_int(problem_.m),     as_int(problem_.n),   as_int(problem_.k),
                            as_int(problem_.batch), as_int(split_depth_), std::int32_t{band_}};
  const bool scales = !partial && problem_.scale != Bias::none;
  for (const auto& more :
       {scalars_for(partial ? Activation::none : problem_.activation, scalars_), addressing.a,
        addressing.b, addressing.c,
        pointer_to(problem_.bias != Bias::none ? Role::bias : addressing.any_buffer),
        scales ? pointer_to(Role::scale) : KernelArguments(), addressing.geometry}) {
    append(arguments, more);
  }
  return arguments;
}

std::string Planner::definitions_for(const Addressing& addressing, bool partial) const {
  const std::string types =
      partial
          ? type_definitions(problem_.type, sum_type(problem_.type))
          : type_definitions(problem_.type, tensor(problem_, Role::c).type, problem_.activation);
  return types + definition("PARTIAL", partial ? 1 : 0) +
         definition("C_ALIGNED", addressing.c_aligned ? 1 : 0) +
         definition("BIAS", partial ? 0 : static_cast<int>(problem_.bias)) +
         definition("SCALE", partial ? 0 : static_cast<int>(problem_.scale)) +
         addressing.definitions;
}

Launch Planner::reduction(const Placement& parts, const Files& files) const {
  constexpr std::int64_t parts_worth_sharing = 24;
  const std::int64_t group_size = helper_group_size(device_);
  const std::int64_t lanes =
      wanted_parts_ >= parts_worth_sharing ? std::min<std::int64_t>(16, group_size) : 1;
  Addressing where = addressing(std::nullopt, false);
  where.a = where.b = pointer_to(Role::scratch, parts.offset);
  return {.program = {definitions_for(where, false) + definition("LANES", lanes) +
                      definition("GROUP_SIZE", group_size) + program_from(files)},
          .kernel = "reduce",
          .groups = ceil_div(problem_.batch * parts.stride / 4, group_size / lanes),
          .group_size = group_size,
          .arguments = arguments_for(where, false)};
}

Plan Planner::finish(const MainKernel& kernel, const Files& files,
                     const Files& reduction_files) && {
  for (const auto& [letter, operand] : {std::pair{'A', a()}, {'B', b()}}) {
    define(fmt::format("{}_K_MAJOR", letter), operand.k_major ? 1 : 0);
    define(fmt::format("{}_ALIGNED", letter), uses_alignment_ && operand.whole_quads ? 1 : 0);
    if (operand.in_image) define(fmt::format("{}_IN_IMAGE", letter), 1);
  }
  define("HALF_SUMS", has_half_sums(problem_, device_) ? 1 : 0);
  define("PTX_LEVEL", device_.ptx_level);
  std::optional<Placement> parts;
  if (wanted_parts_ > 1 && joining_.empty()) {
    const std::int64_t bytes = size_of(sum_type(problem_.type));
    const std::int64_t ld = round_up(problem_.n, 4);
    const std::int64_t elements =
        as_int(problem_.m * ld * problem_.batch * ceil_div(problem_.k, split_depth_));
    parts = {reserve_scratch(elements * bytes) / bytes, ld, problem_.m * ld};
  }
  Addressing where = addressing(parts, fixed_);
  where.c_aligned = uses_alignment_ && where.c_aligned;
  KernelArguments arguments = arguments_for(where, parts.has_value());
  append(arguments, joining_);
  append(arguments, kernel.arguments);
  add_launch(
      {.program = {definitions_for(where, parts.has_value()) + definitions_ + program_from(files),
                   kernel.options, kernel.needs_sm90a},
       .kernel = kernel.name,
       .groups = kernel.groups,
       .group_size = kernel.group_size,
       .arguments = arguments});
  if (parts) add_launch(reduction(*parts, reduction_files));
  return std::move(plan_);
}

std::int64_t common_alignment(std::initializer_list<std::int64_t> values) {
  return std::accumulate(values.begin(), values.end(), alignment_period,
                         std::gcd<std::int64_t, std::int64_t>);
}

}  // namespace clsweep::gemm
