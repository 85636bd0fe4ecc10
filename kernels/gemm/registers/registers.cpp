#include "kernels/gemm/registers/registers.hpp"

#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::gemm {
namespace {

Offer registers_offer(const Gemm& problem, const Device& device, Operands operands) {
  Offer offer;
  Space& space = offer.space;
  const auto group_m = space.parameter("GROUP_M", {1, 2, 4, 8, 16});
  const auto group_n = space.parameter("GROUP_N", {1, 4, 8, 16, 32, 64, 128});
  const auto item_m = space.parameter("ITEM_M", {1, 2, 4, 8});
  const auto item_n = space.parameter("ITEM_N", {4, 8});
  const auto steps = space.parameter("STEPS", {1, 2, 4});
  const auto work_items = group_m * group_n;
  const auto tile_m = group_m * item_m;
  const auto tile_n = group_n * item_n;
  space.require("the work-group fits the device", work_items <= device.max_group_size);
  space.prefer("the work-group is small enough for its registers", work_items <= 256);
  space.prefer(
      "a GPU's work-group fills its lanes",
      work_items >= 16 || (device.type == DeviceType::cpu || problem.m * problem.n < 256 ? 1 : 0));
  space.prefer("the loop is short enough to compile quickly", item_m * item_n * steps <= 64);
  prefer_filled_tiles(space, tile_m, problem.m, 1);
  prefer_filled_tiles(space, tile_n, problem.n, 4);
  add_dot(space, problem, device);
  const auto split = add_split_k(space, problem, device, tile_m, tile_n, 16);
  const auto band = add_band(space, problem, tile_m);

  const ProductCost cost(problem, device, operands);
  // In instructions for an element. Lanes share rows of A, but each has its own rows of B.
  const double indexing = operands == Operands::windows ? 2 : 0;
  const double a_load = indexing + (a_is_aligned(problem, 4) ? 2 : 5);
  const double b_load = indexing + (b_is_aligned(problem, 4) ? 1 : 3) *
                                       (problem.b_transposed && !cost.rates().is_cpu ? 16 : 4);
  offer.estimate = [=](const Point& p) {
    const double rows = item_m.real(p), columns = item_n.real(p), depth = 4 * steps.real(p);
    const double lanes = std::max(work_items.real(p), cost.rates().is_cpu ? 1.0 : 32.0);
    const double instructions =
        rows * columns * cost.multiply_add() + rows * a_load + columns * b_load;
    return cost.time_us({.tile_m = tile_m(p),
                         .tile_n = tile_n(p),
                         .step = 4 * steps(p),
                         .split = split(p),
                         .band = band(p),
                         .step_cycles = lanes * depth * instructions / cost.rates().lanes,
                         .work_items = work_items.real(p),
                         .registers = rows * columns + depth * (rows + columns) / 2 + 20,
                         .items_for_half_speed = 64});
  };
  return offer;
}

std::vector<Point> registers_menu(const Gemm& problem, const Device& device) {
  const int rows = largest_within({1, 2, 4}, problem.m);
  const std::int64_t items = std::min<std::int64_t>(64, device.max_group_size);
  const int down = largest_within({1, 2, 4, 8}, std::min(problem.m / rows, items));
  const int across = largest_within({1, 4, 8, 16, 32, 64}, std::min(problem.n / 4, items / down));
  return {{down, across, rows, /*ITEM_N*/ 4, /*STEPS*/ rows == 1 ? 4 : 1, /*DOT*/ 0, /*SPLIT_K*/ 1,
           /*BAND*/ 1}};
}

class Registers final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "registers"; }
  [[nodiscard]] Files files() const override {
    return {"gemm/common/dot.cl", "gemm/registers/registers.cl"};
  }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands operands) const override {
    Offer offer = registers_offer(problem, device, operands);
    offer.menu = registers_menu(problem, device);
    return offer;
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    planner.split_k(config.at("SPLIT_K"), 4);
    planner.visit_in_bands(config.at("BAND"));
    planner.define(config, {"GROUP_M", "GROUP_N", "ITEM_M", "ITEM_N", "STEPS", "DOT"});
    const std::int64_t group_m = config.at("GROUP_M");
    const std::int64_t group_n = config.at("GROUP_N");
    return {.name = "registers",
            .groups = planner.tiles(group_m * config.at("ITEM_M"), group_n * config.at("ITEM_N")),
            .group_size = group_m * group_n};
  }
};

}  // namespace

const Core& registers_core() {
  static const Registers core;
  return core;
}

}  // namespace clsweep::gemm
