#include "kernels/gemm/subgroup/subgroup.hpp"

#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::gemm {
namespace {

class Subgroup final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "subgroup"; }
  [[nodiscard]] Files files() const override { return {"gemm/subgroup/subgroup.cl"}; }

  [[nodiscard]] bool portable() const override { return false; }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands /*operands*/) const override {
    if (!device.has("cl_intel_subgroups")) return Declined("the device lacks cl_intel_subgroups");
    std::vector<int> sizes;
    for (const int size : {8, 16, 32}) {
      if (std::ranges::count(device.subgroup_sizes, size) > 0) sizes.push_back(size);
    }
    if (sizes.empty()) return Declined("the device cannot fix a subgroup's size at 8, 16 or 32");

    Space space;
    const auto lanes = space.parameter("LANES", sizes);
    const auto group_m = space.parameter("GROUP_M", {1, 2, 4, 8});
    const auto item_m = space.parameter("ITEM_M", {1, 2, 4, 8, 16});
    const auto item_n = space.parameter("ITEM_N", {4, 8});
    const auto pack = space.parameter("PACK", {0, 1});
    space.require("the work-group fits the device", group_m * lanes <= device.max_group_size);
    space.prefer("the sums fit the registers", item_m * item_n <= 64);
    space.prefer("B is copied only to transpose it", pack <= (problem.b_transposed ? 1 : 0));
    prefer_filled_tiles(space, group_m * item_m, problem.m, 1);
    prefer_filled_tiles(space, lanes * item_n, problem.n, std::int64_t{4} * sizes.front());
    const auto split = add_split_k(space, problem, device, group_m * item_m, lanes * item_n, lanes);
    const auto band = add_band(space, problem, group_m * item_m);

    const ProductCost cost(problem, device);
    const auto estimate = [=](const Point& p) {
      // Each of A's elements is shuffled to the lanes, and B is scattered if it lies along K.
      const double b_load = problem.b_transposed && pack(p) == 0 ? 16 : 2;
      const double rows = item_m.real(p), columns = item_n.real(p);
      const double items = group_m.real(p) * lanes.real(p);
      const double instructions = rows * (columns * cost.multiply_add() + 2) + columns * b_load;
      return cost.packing_us(false, pack(p) != 0) +
             cost.time_us({.tile_m = group_m(p) * item_m(p),
                           .tile_n = lanes(p) * item_n(p),
                           .step = lanes(p),
                           .split = split(p),
                           .band = band(p),
                           .step_cycles = items * lanes.real(p) * instructions / cost.rates().lanes,
                           .work_items = items,
                           .registers = rows * columns + 40});
    };
    const Point usual{sizes.front(),
                      largest_within({1, 2, 4}, problem.m / 8),
                      largest_within({1, 2, 4, 8}, problem.m),
                      /*ITEM_N*/ 4,
                      /*PACK*/ 0,
                      /*SPLIT_K*/ 1,
                      /*BAND*/ 1};
    return Offer{.space = space, .estimate = estimate, .menu = {usual}};
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    const bool transpose_b = config.at("PACK") != 0 && planner.b().k_major;
    planner.pack(Packing::none, transpose_b ? Packing::row_contiguous : Packing::none);
    const std::int64_t lanes = config.at("LANES");
    const std::int64_t group_m = config.at("GROUP_M");
    planner.split_k(config.at("SPLIT_K"), lanes);
    planner.visit_in_bands(config.at("BAND"));
    planner.define(config, {"LANES", "GROUP_M", "ITEM_M", "ITEM_N"});
    return {.name = "subgroup",
            .groups = planner.tiles(group_m * config.at("ITEM_M"), lanes * config.at("ITEM_N")),
            .group_size = group_m * lanes};
  }
};

}  // namespace

const Core& subgroup_core() {
  static const Subgroup core;
  return core;
}

}  // namespace clsweep::gemm
