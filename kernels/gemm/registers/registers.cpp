#include "kernels/gemm/registers/registers.hpp"

#include "device/quirks.hpp"
#include "kernels/gemm/common/packing.hpp"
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
  const auto item_k = space.parameter("ITEM_K", {4, 8, 16});
  const auto packed = add_pack(space, problem, device, operands);
  const auto work_items = group_m * group_n;
  const auto tile_m = group_m * item_m;
  const auto tile_n = group_n * item_n;
  space.require("the work-group fits the device", work_items <= device.max_group_size);
  space.prefer("the work-group is small enough for its registers", work_items <= 256);
  space.prefer(
      "a GPU's work-group fills its lanes",
      work_items >= 16 || (device.type == DeviceType::cpu || problem.m * problem.n < 256 ? 1 : 0));
  space.prefer("the loop is short enough to compile quickly",
               item_m * item_n * item_k * steps <= 256);
  space.prefer("a turn's factors fit a work-item's registers",
               item_k == 4 || (item_m + item_n) * item_k * size_of(problem.type) <= 384);
  space.prefer("a copy into a buffer pays only for a large product",
               (packed == packs::into_buffers) <= (std::min(problem.m, problem.n) >= 256 ? 1 : 0));
  prefer_filled_tiles(space, tile_m, problem.m, 1);
  prefer_filled_tiles(space, tile_n, problem.n, 4);
  const auto dot = add_dot(space, problem, device);
  const auto split = add_split_k(space, problem, device, tile_m, tile_n, 16);
  const auto band = add_band(space, problem, tile_m);

  const ProductCost cost(problem, device, operands);
  const PackingCost packing(problem, device, operands);
  const bool in_halves = has_half_sums(problem, device);
  // In instructions for an element. Lanes share rows of A, but each has its own rows of B.
  const double indexing = operands == Operands::windows ? 2 : 0;
  const double a_load = indexing + (a_is_aligned(problem, 4) ? 2 : 5);
  const double b_load = indexing + (b_is_aligned(problem, 4) ? 1 : 3) *
                                       (problem.b_transposed && !cost.rates().is_cpu ? 16 : 4);
  offer.estimate = [=](const Point& p) {
    const double rows = item_m.real(p), columns = item_n.real(p),
                 depth = item_k.real(p) * steps.real(p);
    const double lanes = std::max(work_items.real(p), cost.rates().is_cpu ? 1.0 : 32.0);
    const double multiply_add = in_halves ? cost.multiply_add() / 2 : cost.multiply_add(dot(p));
    const double instructions = rows * columns * multiply_add +
                                rows * (PackingCost::is_packed(packed(p), Role::a) ? 2 : a_load) +
                                columns * (PackingCost::is_packed(packed(p), Role::b) ? 4 : b_load);
    return packing.time_us(packed(p),
                           {.tile_m = tile_m(p),
                            .tile_n = tile_n(p),
                            .step = item_k(p) * steps(p),
                            .split = split(p),
                            .band = band(p),
                            .step_cycles = lanes * depth * instructions / cost.rates().lanes,
                            .work_items = work_items.real(p),
                            .registers = rows * columns + depth * (rows + columns) / 2 + 20,
                            .items_for_half_speed = 64});
  };
  return offer;
}

std::vector<Point> registers_menu(const Gemm& problem, const Device& device, Operands operands) {
  const bool is_plain = operands == Operands::strided && !problem.has_blocks();
  const std::int64_t most_rows =
      !is_plain && has_quirk(device, Quirk::addresses_crowd_registers) ? 2 : 4;
  const int rows = largest_within({1, 2, 4}, std::min(problem.m, most_rows));
  const std::int64_t items = std::min<std::int64_t>(64, device.max_group_size);
  const int down = largest_within({1, 2, 4, 8}, std::min(problem.m / rows, items));
  const int across = largest_within({1, 4, 8, 16, 32, 64}, std::min(problem.n / 4, items / down));
  // Twice as many sums in f16 take the same registers.
  const int columns =
      has_half_sums(problem, device) && problem.n >= 8 * std::int64_t{across} ? 8 : 4;
  std::vector<int> values = packs_into_images(problem, device, operands);
  values.push_back(packs::nothing);
  std::vector<Point> menu;
  menu.reserve(values.size());
  for (const int packed : values) {
    menu.push_back({down, across, rows, columns, /*STEPS*/ rows == 1 ? 4 : 1, /*ITEM_K*/ 4, packed,
                    default_dot(problem, device), /*SPLIT_K*/ 1, /*BAND*/ 1});
  }
  return menu;
}

bool reads_whole_runs(const Planner& planner, std::int64_t run) {
  const auto is_aligned = [&](const Operand& x) { return !x.k_major || x.aligned_to(run); };
  return run > 4 && planner.operands() == Operands::strided && planner.decoder_files().empty() &&
         is_aligned(planner.a()) && is_aligned(planner.b());
}

class Registers final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "registers"; }
  [[nodiscard]] bool reads_images() const override { return true; }
  [[nodiscard]] Files files() const override {
    return {"gemm/common/dot.cl", "gemm/registers/registers.cl"};
  }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands operands) const override {
    Offer offer = registers_offer(problem, device, operands);
    offer.menu = registers_menu(problem, device, operands);
    return offer;
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    pack_operands(planner, config);
    planner.split_k(config.at("SPLIT_K"), config.at("ITEM_K"));
    planner.define("WHOLE_RUNS", reads_whole_runs(planner, config.at("ITEM_K")) ? 1 : 0);
    planner.visit_in_bands(config.at("BAND"));
    planner.define(config, {"GROUP_M", "GROUP_N", "ITEM_M", "ITEM_N", "ITEM_K", "STEPS", "DOT"});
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
