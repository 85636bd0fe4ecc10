#include "kernels/gemm/common/spaces.hpp"
#include "kernels/gemm/tensor/common.hpp"
#include "kernels/gemm/tensor/tensor.hpp"

namespace clsweep::gemm {
namespace {

Offer mma_offer(const Gemm& problem, const Device& device, Operands operands) {
  Offer offer;
  Space& space = offer.space;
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
  const auto split = add_split_k(space, problem, device, tile_m, tile_n, tile_k);
  const auto band = add_band(space, problem, tile_m);

  const ProductCost cost(problem, device);
  const bool strided = operands == Operands::strided;
  const double packing_us = strided ? packing_us_for_tensor_cores(problem, cost) : 0;
  // On Hopper, mma.sync reaches five eighths of what wgmma does.
  const double lanes = matrix_lanes_for(problem.type, cost.rates()) *
                       (device.ptx_level == 90 && problem.type != Type::f64 ? 0.625 : 1);
  const double instructions_for_a_chunk = strided ? 6 : 30;
  offer.estimate = [=](const Point& p) {
    constexpr double local_bytes_a_cycle = 128;
    const double warps = warps_m.real(p) * warps_n.real(p);
    const double rows = tile_m.real(p), columns = tile_n.real(p);
    const double copied = (rows + columns) * slice_bytes.real(p);
    const double read = warps * (warp_m.real(p) + warp_n.real(p)) * slice_bytes.real(p);
    // A warp loads its fragments and then multiplies them, so the two add up.
    const double cycles = rows * columns * tile_k.real(p) / lanes +
                          (copied + read) / local_bytes_a_cycle +
                          copied / 16 * instructions_for_a_chunk / cost.rates().lanes / 2;
    return packing_us + cost.time_us({.tile_m = tile_m(p),
                                      .tile_n = tile_n(p),
                                      .step = tile_k(p),
                                      .split = split(p),
                                      .band = band(p),
                                      .step_cycles = cycles,
                                      .steps_ahead = stages.real(p) - 1,
                                      .work_items = 32 * warps,
                                      .registers = sum_registers.real(p) + 64,
                                      .local_bytes = stages.real(p) * stage.real(p),
                                      .items_for_half_speed = 16});
  };
  return offer;
}

std::vector<Point> mma_menu(const Gemm& problem, const Device& device) {
  struct Warps {
    int down, across, rows, columns;
  };
  constexpr auto shapes = std::to_array<Warps>({{2, 2, 64, 64},
                                                {2, 2, 64, 32},
                                                {2, 2, 32, 64},
                                                {2, 2, 32, 32},
                                                {4, 1, 16, 32},
                                                {1, 4, 32, 16},
                                                {2, 2, 16, 16},
                                                {4, 1, 16, 16},
                                                {1, 4, 16, 16},
                                                {1, 1, 16, 16}});
  const std::int64_t room = static_local_bytes(device);
  const std::int64_t depth = problem.k * size_of(problem.type);
  std::vector<Point> menu;
  for (const auto& [down, across, rows, columns] : shapes) {
    const std::int64_t lines = std::int64_t{down} * rows + std::int64_t{across} * columns;
    // Narrow tiles stream an operand, and need more of it under way. Padding takes up to half more.
    const int slice_bytes = 3 * lines * 192 <= room && depth >= 256 ? 128 : 64;
    const int stages = largest_within(
        {2, 3, 4, 6}, std::min({room / (lines * slice_bytes * 3 / 2), 1 + depth / slice_bytes,
                                std::int64_t{lines > 96 ? 3 : 6}}));
    menu.push_back({down, across, rows, columns, slice_bytes, stages, /*SPLIT_K*/ 1,
                    default_band(problem, std::int64_t{down} * rows)});
  }
  return menu;
}

class Mma final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "mma"; }
  [[nodiscard]] Files files(Operands /*operands*/) const override {
    return {"gemm/tensor/fragments.cl", "gemm/tensor/mma.cl"};
  }

  [[nodiscard]] Files prelude() const override { return {"gemm/tensor/ptx.cl"}; }
  [[nodiscard]] bool portable() const override { return false; }
  // It uses nothing but documented PTX.
  [[nodiscard]] Trust trust_on(const Device& /*device*/) const override { return Trust::always; }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands operands) const override {
    if (device.ptx_level < 80) return Declined("needs NVIDIA's own driver and sm_80 or later");
    if (problem.type == Type::f32) return Declined("tensor cores have no f32; ask for tf32");
    Offer offer = mma_offer(problem, device, operands);
    offer.menu = mma_menu(problem, device);
    return offer;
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
