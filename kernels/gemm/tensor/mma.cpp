#include "kernels/gemm/common/spaces.hpp"
#include "kernels/gemm/tensor/common.hpp"
#include "kernels/gemm/tensor/tensor.hpp"

namespace clsweep::gemm {
namespace {

Space mma_space(const Gemm& problem, const Device& device) {
  Space space;
  const auto warps_m = space.parameter("WARPS_M", {1, 2, 4});
  const auto warps_n = space.parameter("WARPS_N", {1, 2, 4});
  const auto warp_m = space.parameter("WARP_M", {16, 32, 48, 64});
  const auto warp_n = space.parameter("WARP_N", {16, 32, 48, 64});
  const auto slice_bytes = space.parameter("SLICE_BYTES", {64, 128, 256, 512});
  const auto stages = space.parameter("STAGES", {2, 3, 4, 6, 8});

  const std::int64_t bytes = size_of(problem.type);
  const auto tile_m = warps_m * warp_m;
  const auto tile_n = warps_n * warp_n;
  const auto tile_k = slice_bytes / bytes;
  const auto slice = [&](const Formula& rows, bool k_major) {
    const auto lines = k_major || needs_k_major(problem.type) ? rows : tile_k;
    return rows * slice_bytes + lines * (bytes == 8 ? 32 : 16);
  };
  const auto stage = slice(tile_m, !problem.a_transposed) + slice(tile_n, problem.b_transposed);
  const auto sum_registers = warp_m * warp_n * size_of(sum_type(problem.type)) / 128;
  space.require("the stages fit local memory", stages * stage <= static_local_bytes(device));
  space.require("the sums fit a work-item's registers", sum_registers <= 128);
  space.require("the sums fit a compute unit's registers",
                sum_registers * warps_m * warps_n <= 1024);
  space.prefer("a work-item copies at most 16 chunks a step",
               (tile_m + tile_n) * slice_bytes <= warps_m * warps_n * 32 * 16 * 16);
  space.prefer("K is deep enough for the stages",
               (stages - 1) * slice_bytes <= std::max<std::int64_t>(problem.k * bytes, 128));
  prefer_filled_tiles(space, tile_m, problem.m, 16);
  prefer_filled_tiles(space, tile_n, problem.n, 16);
  add_split_k(space, problem, device, tile_m, tile_n, tile_k);
  add_band(space, problem, tile_m);
  return space;
}

Config mma_default(const Gemm& problem, const Device& device) {
  const auto large_tiles = ceil_div(problem.m, 128) * ceil_div(problem.n, 128) * problem.batch;
  const int side = large_tiles >= device.compute_units ? 64 : 32;
  const int warp_m = largest_within({16, 32, 64}, std::min<std::int64_t>(side, problem.m / 2));
  const int warp_n = largest_within(
      {16, 32, 64}, std::min<std::int64_t>(problem.type == Type::f64 ? 32 : side, problem.n / 2));
  const int warps_m = problem.m > 16 ? 2 : 1;
  const int warps_n = problem.n > 16 ? 2 : 1;
  const bool roomy = static_local_bytes(device) > device.local_memory_bytes;
  const std::int64_t depth = problem.k * size_of(problem.type);
  const std::int64_t tile_m = std::int64_t{warps_m} * warp_m;
  return {{"WARPS_M", warps_m},
          {"WARPS_N", warps_n},
          {"WARP_M", warp_m},
          {"WARP_N", warp_n},
          {"SLICE_BYTES", roomy ? 128 : 64},
          {"STAGES", roomy && depth >= 256 ? 3 : 2},
          {"SPLIT_K", default_split_k(problem, device, tile_m, std::int64_t{warps_n} * warp_n, 1)},
          {"BAND", default_band(problem, tile_m)}};
}

class Mma final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "mma"; }
  [[nodiscard]] Files files(Operands /*operands*/) const override {
    return {"gemm/tensor/fragments.cl", "gemm/tensor/mma.cl"};
  }

  [[nodiscard]] Files prelude() const override { return {"gemm/tensor/ptx.cl"}; }
  [[nodiscard]] bool portable() const override { return false; }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands /*operands*/) const override {
    if (device.ptx_level < 80) return Declined("needs NVIDIA's own driver and sm_80 or later");
    if (problem.type == Type::f32) return Declined("tensor cores have no f32; ask for tf32");
    return Offer{mma_space(problem, device), mma_default(problem, device), Promise::excellent};
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    pack_for_tensor_cores(planner);
    planner.split_k(config.at("SPLIT_K"),
                    config.at("SLICE_BYTES") / size_of(planner.problem().type));
    planner.visit_in_bands(config.at("BAND"));
    planner.define(config, {"WARPS_M", "WARPS_N", "WARP_M", "WARP_N", "SLICE_BYTES", "STAGES"});
    const std::int64_t warps_m = config.at("WARPS_M");
    const std::int64_t warps_n = config.at("WARPS_N");
    return {.name = "mma",
            .groups = planner.tiles(warps_m * config.at("WARP_M"), warps_n * config.at("WARP_N")),
            .group_size = warps_m * warps_n * 32};
  }
};

}  // namespace

const Core& mma_core() {
  static const Mma core;
  return core;
}

}  // namespace clsweep::gemm
