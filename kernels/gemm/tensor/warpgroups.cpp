#include "kernels/gemm/tensor/warpgroups.hpp"

#include <fmt/format.h>

#include "device/quirks.hpp"

namespace clsweep::gemm {
namespace {

constexpr std::int64_t maps_bytes = 512;

std::string numbered(std::string_view pattern, std::int64_t first, std::int64_t count) {
  std::vector<std::string> all;
  for (std::int64_t i = first; i < first + count; ++i)
    all.push_back(fmt::format(fmt::runtime(pattern), i));
  return fmt::to_string(fmt::join(all, ","));
}

// One instruction names every sum, and the preprocessor cannot count that far.
void define_operand_lists(Planner& planner, std::int64_t sums, std::int64_t factors) {
  const std::string first = factors == 0 ? numbered("%{}", sums, 1)
                                         : fmt::format("{{{}}}", numbered("%{}", sums, factors));
  planner.define("SUM_REGISTERS", fmt::format("\"{}\"", numbered("%{}", 0, sums)));
  planner.define("SUM_OPERANDS(c)", numbered("SUM_OPERAND(c[{}])", 0, sums));
  planner.define("OTHER_REGISTERS",
                 fmt::format("\"{}, %{}\"", first, sums + std::max<std::int64_t>(factors, 1)));
}

void fill_by_gathering(Planner& planner, std::int64_t copiers, MainKernel& kernel) {
  planner.define("COPIERS", copiers);
  kernel.group_size += copiers;
  kernel.variant.insert(
      kernel.variant.end(),
      {"gemm/tensor/units/nvidia_copies.cl", "gemm/tensor/copying.cl", "gemm/tensor/gathering.cl"});
}

void fill_by_copy_engine(Planner& planner, MainKernel& kernel) {
  planner.define("STRIDE_UNIT",
                 has_quirk(planner.device(), Quirk::map_strides_in_16_bytes) ? 16 : 1);
  kernel.group_size += 32;
  kernel.arguments = {Role::scratch, planner.reserve_scratch(kernel.groups * maps_bytes)};
  kernel.variant.emplace_back("gemm/tensor/copy_engine.cl");
}

}  // namespace

// It needs an edit of the driver's PTX, which another series may not take.
Trust WarpgroupCore::trust_on(const Device& device) const {
  return has_quirk(device, Quirk::wgmma_has_run) ? Trust::always : Trust::once_proved;
}

std::optional<std::string> WarpgroupCore::objection(const Device& device) {
  if (device.ptx_level != 90) return "needs NVIDIA's own driver and a Hopper GPU";
  if (has_quirk(device, Quirk::lacks_tensor_maps)) return "needs driver 545 or later";
  return std::nullopt;
}

MainKernel WarpgroupCore::kernel_for(Planner& planner, const Config& config, const Shape& shape) {
  const std::int64_t consumers = 128 * std::int64_t{config.at("WARPGROUPS")};
  const std::int64_t sums = shape.tile_m * shape.tile_n / consumers;
  planner.allow_joining(shape.tile_m, shape.tile_n, sums);
  planner.visit_in_bands(config.at("BAND"));
  planner.define(config, {"WARPGROUPS", "STAGES"});
  planner.define("TILE_M", shape.tile_m);
  planner.define("TILE_N", shape.tile_n);
  planner.define("SUMS", sums);
  planner.define("SLICE_BYTES", ring_line_bytes);
  define_operand_lists(planner, shape.width / 2, shape.factor_registers);

  MainKernel kernel{
      .name = "wgmma",
      .groups = std::min(planner.tiles(shape.tile_m, shape.tile_n),
                         planner.device().compute_units * config.at("RESIDENT")),
      .group_size = consumers,
      .needs_sm90a = true,
      .variant = {"gemm/tensor/slices.cl", "gemm/tensor/ring.cl", "gemm/common/joining.cl"}};
  if (shape.gatherers > 0) {
    fill_by_gathering(planner, shape.gatherers, kernel);
  } else {
    fill_by_copy_engine(planner, kernel);
  }
  kernel.variant.emplace_back("gemm/tensor/warpgroups.cl");
  return kernel;
}

}  // namespace clsweep::gemm
