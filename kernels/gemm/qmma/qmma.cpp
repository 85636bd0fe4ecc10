#include "kernels/gemm/qmma/qmma.hpp"

#include "kernels/gemm/common/spaces.hpp"
#include "kernels/gemm/tensor/common.hpp"

namespace clsweep::gemm {
namespace {

constexpr std::int64_t warp_depth = 128;  // four lanes, with a piece each

Offer qmma_offer(const Gemm& problem, const Device& device) {
  Offer offer{.gain_worth_a_program = 0.008};
  Space& space = offer.space;
  const auto warps_n = space.parameter("WARPS_N", {1, 2, 4});
  const auto warps_k = space.parameter("WARPS_K", {1, 2, 4, 8, 16});
  const auto strips = space.parameter("STRIPS", {1, 2, 4});
  const auto bands = space.parameter("BANDS", {1, 2, 4, 8});

  const auto tile_m = 8 * bands;
  const auto tile_n = 16 * strips * warps_n;
  const auto work_items = 32 * warps_n * warps_k;
  const auto local_bytes = 4 * warps_k * tile_m * (tile_n + 4);
  const auto registers = 32 + 4 * strips * bands + 8 * bands + 10 * strips;
  space.require("the work-group fits the device",
                work_items <= std::min<std::int64_t>(device.max_group_size, 512));
  space.require("the warps' shares fit local memory",
                local_bytes + 24 * work_items <= device.local_memory_bytes);
  space.require("the sums fit a compute unit's registers",
                strips * bands <= 16 && registers * work_items <= 60'000);
  space.prefer("every warp has a step", (warps_k - 1) * warp_depth <= problem.k);
  prefer_filled_tiles(space, tile_m, problem.m, 8);
  prefer_filled_tiles(space, tile_n, problem.n, 16);
  const auto split = add_split_k(space, problem, device, tile_m, tile_n, warps_k * warp_depth);

  const ProductCost cost(problem, device);
  const double packing_us = cost.packing_us(problem.a_transposed, false);
  const double lanes =
      matrix_lanes_for(problem.type, cost.rates()) / (device.ptx_level == 90 ? 2 : 1);
  offer.estimate = [=](const Point& p) {
    // Each row of activations is two lines of the cache, which a warp goes through four times.
    constexpr double cycles_for_a_row = 8;
    const double weights = 16 * strips.real(p) * warp_depth;
    // Weights are decoded two at a time.
    const double warp = overlapped(weights * (cost.decoding(Role::b) - 1) / cost.rates().lanes,
                                   weights * tile_m.real(p) / lanes,
                                   cycles_for_a_row * real(std::min(tile_m(p), problem.m)));
    return packing_us + cost.time_us({.tile_m = tile_m(p),
                                      .tile_n = tile_n(p),
                                      .step = warps_k(p) * warp_depth,
                                      .split = split(p),
                                      .band = ceil_div(problem.m, tile_m(p)),
                                      .step_cycles = warps_n.real(p) * warps_k.real(p) * warp,
                                      .tile_cycles = 100 + local_bytes.real(p) / 50,
                                      .work_items = work_items.real(p),
                                      .registers = registers.real(p),
                                      .local_bytes = local_bytes.real(p),
                                      .items_for_half_speed = 384});
  };
  // More rows take more strips, which share the loads of the activations. A narrow product needs
  // more warps along K to fill the device.
  for (const auto& [size, warps] : {std::pair{1, 8}, {2, 8}, {4, 4}, {2, 16}, {1, 16}}) {
    const int own_warps =
        largest_within({1, 2, 4, 8, 16}, std::min<std::int64_t>(warps, problem.k / warp_depth / 2));
    offer.menu.push_back(
        {/*WARPS_N*/ 1, own_warps, /*STRIPS*/ size, /*BANDS*/ size, /*SPLIT_K*/ 1});
  }
  return offer;
}

class Qmma final : public Core {
 public:
  explicit Qmma(bool is_plain) : is_plain_(is_plain) {}

  [[nodiscard]] std::string name() const override { return "qmma"; }
  [[nodiscard]] bool portable() const override { return false; }
  [[nodiscard]] Trust trust_on(const Device& /*device*/) const override { return Trust::always; }
  [[nodiscard]] PreparedAs best_copy(Constant /*operand*/) const override {
    return PreparedAs::k_major;
  }
  [[nodiscard]] Files files() const override {
    return {is_plain_ ? "gemm/qmma/plain.cl" : "gemm/qmma/nvidia.cl", "gemm/qmma/pairs.cl",
            "gemm/qmma/qmma.cl"};
  }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands /*operands*/) const override {
    if (!is_plain_ && device.ptx_level < 80)
      return Declined("needs NVIDIA's own driver and sm_80 or later");
    if (const auto reason = objection_to_decoding_in_pairs(problem)) return Declined(*reason);
    return qmma_offer(problem, device);
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    const std::int64_t warps_n = config.at("WARPS_N"), warps_k = config.at("WARPS_K");
    const std::int64_t tile_m = 8 * std::int64_t{config.at("BANDS")};
    const std::int64_t group_size = 32 * warps_n * warps_k;
    pack_to_meet({.k_major = true, .whole_chunks = true}, planner);
    planner.split_k(config.at("SPLIT_K"), warps_k * warp_depth);
    // The tiles that share their weights run together.
    planner.visit_in_bands(as_int(ceil_div(planner.problem().m, tile_m)));
    planner.define(config, {"WARPS_N", "WARPS_K", "STRIPS", "BANDS"});
    planner.define("GROUP_SIZE", group_size);
    planner.define("BY_CHUNKS", 1);
    return {.name = "qmma",
            .groups = planner.tiles(tile_m, 16 * warps_n * config.at("STRIPS")),
            .group_size = group_size};
  }

 private:
  bool is_plain_;
};

}  // namespace

std::optional<std::string> objection_to_decoding_in_pairs(const Gemm& problem) {
  if (problem.has_blocks() && problem.type != Type::f32 && !problem.a_is_weights)
    return std::nullopt;
  return "needs quantised weights, 16-bit activations and layout=row";
}

const Core& qmma_core() {
  static const Qmma core(false);
  return core;
}

const Core& plain_qmma_core() {
  static const Qmma core(true);
  return core;
}

}  // namespace clsweep::gemm
