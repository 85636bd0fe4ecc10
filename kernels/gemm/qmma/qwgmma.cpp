#include "kernels/gemm/common/spaces.hpp"
#include "kernels/gemm/qmma/qmma.hpp"
#include "kernels/gemm/tensor/common.hpp"
#include "kernels/gemm/tensor/warpgroups.hpp"

namespace clsweep::gemm {
namespace {

constexpr std::int64_t span_depth = 256;

// At least what staging.cl takes for a row, whether or not the weights are prepared.
std::int64_t staged_row_bytes(const Gemm& problem) {
  return 16 * (ceil_div(bytes_of(problem.weights_type(), span_depth) + 14, 16) | 1);
}

Offer qwgmma_offer(const Gemm& problem, const Device& device) {
  Offer offer{.gain_worth_a_program = 0.008};
  Space& space = offer.space;
  const auto warpgroups = space.parameter("WARPGROUPS", {1, 2, 3, 4});
  const auto tile_m = space.parameter("TILE_M", {8, 16, 32, 48, 64, 96, 128, 160, 192});
  const auto stages = space.parameter("STAGES", {3, 4, 6, 8, 12});
  const auto spans = space.parameter("SPANS", {2, 3, 4});
  // Warps that gather the activations, or 0 for the copy engine.
  const auto gatherers = space.parameter("GATHERERS", {0, 1, 4});
  const auto resident = space.launch_parameter("RESIDENT", {1, 2, 3, 4});

  const auto tile_n = 64 * warpgroups;
  const auto local_bytes = stages * tile_m * ring_line_bytes +
                           spans * tile_n * staged_row_bytes(problem) + ring_bookkeeping_bytes;
  // A unit's registers are in four parts, each for whole warps.
  const auto warps = 4 * warpgroups + gatherers + (gatherers == 0);
  const auto registers = tile_m / 2 + 64;
  space.require("the ring and the weights fit local memory",
                local_bytes <= static_local_bytes(device));
  space.require("the sums fit the registers", (warpgroups + 1) * 128 * registers <= 65'536);
  space.require("a warp gathers at most 64 rows", gatherers == 0 || tile_m <= 64 * gatherers);
  space.prefer("the resident work-groups fit a compute unit",
               resident * (local_bytes + 1024) <= static_local_bytes(device) + 2048 &&
                   resident * warps * 32 * registers <= 65'536);
  prefer_filled_tiles(space, tile_m, problem.m, 8);
  prefer_filled_tiles(space, tile_n, problem.n, 64);
  const auto split = add_split_k(space, problem, device, tile_m, tile_n, span_depth);
  const auto band = add_band(space, problem, tile_m);

  const ProductCost cost(problem, device);
  const double packing_us = cost.packing_us(problem.a_transposed, false);
  const double lanes = matrix_lanes_for(problem.type, cost.rates());
  // Most of the instructions that decode run at half the rate of a multiply-add.
  const double cycles_for_a_weight = 2.2 * cost.decoding(Role::b) / cost.rates().lanes;
  offer.estimate = [=](const Point& p) {
    const double cycles = overlapped(tile_m.real(p) / lanes, cycles_for_a_weight);
    return packing_us + cost.time_us({.tile_m = tile_m(p),
                                      .tile_n = tile_n(p),
                                      .step = span_depth,
                                      .split = split(p),
                                      .band = band(p),
                                      .can_join = true,
                                      .step_cycles = tile_n.real(p) * span_depth * cycles,
                                      .tile_cycles = 256,
                                      .start_us = ring_start_us(gatherers(p) > 0),
                                      .steps_ahead = spans.real(p) - 1,
                                      .work_items = 128 * warpgroups.real(p),
                                      .registers = registers.real(p),
                                      .local_bytes = local_bytes.real(p),
                                      .most_resident = resident.real(p),
                                      .items_for_half_speed = 64});
  };
  for (const auto& [rows, own_warpgroups] :
       {std::pair{128, 2}, {128, 3}, {64, 2}, {192, 2}, {32, 2}}) {
    offer.menu.push_back({own_warpgroups, rows, /*STAGES*/ rows == 128 ? 6 : 4, /*SPANS*/ 2,
                          /*GATHERERS*/ 0,
                          /*RESIDENT*/ 1, /*SPLIT_K*/ 1, default_band(problem, rows)});
  }
  return offer;
}

class Qwgmma final : public WarpgroupCore {
 public:
  [[nodiscard]] std::string name() const override { return "qwgmma"; }
  [[nodiscard]] Files files() const override {
    return {"gemm/qmma/nvidia.cl", "gemm/qmma/pairs.cl", "gemm/qmma/staging.cl",
            "gemm/qmma/qwgmma.cl", "gemm/tensor/warpgroups_kernel.cl"};
  }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands /*operands*/) const override {
    if (const auto reason = objection(device)) return Declined(*reason);
    if (const auto reason = objection_to_decoding_in_pairs(problem)) return Declined(*reason);
    return qwgmma_offer(problem, device);
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    const std::int64_t tile_m = config.at("TILE_M"), gatherers = config.at("GATHERERS");
    pack_to_meet({.k_major = true, .whole_chunks = gatherers > 0}, planner);
    planner.split_k(config.at("SPLIT_K"), span_depth);
    planner.define(config, {"SPANS"});
    planner.define("STAGED", 1);
    return kernel_for(planner, config,
                      {.tile_m = tile_m,
                       .tile_n = 64 * std::int64_t{config.at("WARPGROUPS")},
                       .width = tile_m,
                       .factor_registers = 4,
                       .gatherers = 32 * gatherers});
  }
};

}  // namespace

const Core& qwgmma_core() {
  static const Qwgmma core;
  return core;
}

}  // namespace clsweep::gemm
