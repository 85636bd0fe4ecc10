#include "kernels/gemm/skinny/skinny.hpp"

#include "device/quirks.hpp"
#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::gemm {
namespace {

constexpr std::int64_t max_short_side = 64;

// The cycles of a unit for which one work-item's run of one row keeps it busy.
double load_cycles(const ProductCost& cost, Role role, bool k_major, double run) {
  const Rates& rates = cost.rates();
  const double bytes = run * cost.stored_bytes(role);
  const double widening = std::max(cost.decoding(role), cost.element_bytes() < 4 ? 1.0 : 0.0);
  if (rates.is_cpu)
    return k_major ? widening * std::max(cost.decoding(role), 1.0) + std::max(bytes / 64, 0.5)
                   : run;
  // Lanes that read across rows each touch a line of the cache of their own.
  return (k_major ? bytes / 96 : run * 0.4) + widening * run / rates.lanes;
}

Offer skinny_offer(const Gemm& problem, const Device& device) {
  const bool on_cpu = device.type == DeviceType::cpu;
  Offer offer;
  Space& space = offer.space;
  const auto lanes = space.parameter("LANES", {1, 4, 8, 16, 32, 64, 128, 256});
  const auto teams = space.parameter("TEAMS", {1, 2, 4, 8, 16});
  const auto rows = space.parameter("ROWS", {1, 2, 4, 6, 8, 16});
  const auto run =
      space.parameter("RUN", problem.has_blocks() ? std::vector{16} : std::vector{4, 8, 16});
  const auto steps = space.parameter("STEPS", {1, 2, 4});
  const auto work_items = lanes * teams;
  space.require("the work-group fits the device", work_items <= device.max_group_size);
  space.require(
      "the lanes' exchange fits local memory",
      rows * work_items * 4 * size_of(sum_type(problem.type)) <= device.local_memory_bytes);
  space.prefer("the work-group is small enough for its registers", work_items <= 256);
  space.prefer("a CPU has small teams, and a GPU large ones",
               on_cpu ? lanes <= 4 : lanes >= 4 && work_items >= 16);
  space.prefer("every lane has a run", lanes * run <= std::max<std::int64_t>(problem.k, 16));
  space.prefer("the loop is short enough to compile quickly",
               rows * steps * (on_cpu ? lanes * 4 : run) <= 128);
  prefer_filled_tiles(space, rows, problem.m, 1);
  prefer_filled_tiles(space, teams * 4, problem.n, 16);
  const auto dot = add_dot(space, problem, device);
  const auto split = add_split_k(space, problem, device, rows, teams * 4, lanes * run);

  const ProductCost cost(problem, device);
  offer.estimate = [=](const Point& p) {
    const Rates& rates = cost.rates();
    const double items = std::max(work_items.real(p), on_cpu ? 1.0 : 32.0);
    const double sums = 4 * rows.real(p), length = run.real(p);
    const double at_once = lanes(p) == 1 ? std::min(rates.vector_lanes, 2 * length) : rates.lanes;
    const double turn =
        sums * length * cost.multiply_add(problem.weights == Weights::none ? dot(p) : 0) / at_once +
        rows.real(p) * load_cycles(cost, Role::a, !problem.a_transposed, length) +
        4 * load_cycles(cost, Role::b, problem.b_transposed, length);
    const double adding_up =
        on_cpu ? 8 * items * sums : std::log2(lanes.real(p)) * (12 + items * sums / 32);
    return cost.time_us({.tile_m = rows(p),
                         .tile_n = 4 * teams(p),
                         .step = lanes(p) * run(p) * steps(p),
                         .split = split(p),
                         .band = problem.m <= problem.n ? max_short_side : 1,
                         .can_join = true,
                         .step_cycles = items * steps.real(p) * turn,
                         .tile_cycles = adding_up,
                         .work_items = work_items.real(p),
                         .registers = sums + 12 * steps.real(p) + 24,
                         .local_bytes = 4 * sums * items,
                         .items_for_half_speed = 256});
  };
  return offer;
}

// Few rows leave little to add up, and then more lanes keep more loads under way.
int lanes_for(int rows, std::int64_t runs, const Device& device) {
  const std::int64_t wanted = rows > 2 ? std::min<std::int64_t>(runs / 4, 64) : runs * 2 / 3;
  return largest_within({4, 8, 16, 32, 64, 128}, std::min(wanted, device.max_group_size));
}

std::vector<Point> skinny_menu(const Gemm& problem, const Device& device) {
  const bool on_cpu = device.type == DeviceType::cpu;
  const std::int64_t run_bytes = on_cpu ? device.vector_bytes : 16;
  const int run =
      problem.has_blocks()
          ? 16
          : largest_within({4, 8, 16},
                           std::min(run_bytes / size_of(problem.weights_type()), problem.k));
  std::vector<Point> menu;
  for (const int rows : {8, 4, 2, 1}) {
    // A CPU keeps each of a row's four sums in a vector register.
    if (on_cpu && 4 * rows + 5 > (device.vector_bytes == 32 ? 16 : 32)) continue;
    if (rows > (problem.has_blocks() ? 2 : 4) &&
        has_quirk(device, Quirk::addresses_crowd_registers))
      continue;
    const int lanes = on_cpu ? 1 : lanes_for(rows, problem.k / run, device);
    const int steps = on_cpu ? 1 : std::max((problem.has_blocks() ? 2 : 4) / rows, 1);
    menu.push_back({lanes, std::clamp(64 / lanes, 1, 4), rows, run, steps,
                    default_dot(problem, device), /*SPLIT_K*/ 1});
  }
  return menu;
}

class Skinny final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "skinny"; }
  [[nodiscard]] PreparedAs best_copy(Constant /*operand*/) const override {
    return PreparedAs::k_major;
  }
  [[nodiscard]] Files files() const override {
    return {"gemm/common/dot.cl", "gemm/common/joining.cl", "gemm/skinny/skinny.cl"};
  }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands /*operands*/) const override {
    if (std::min(problem.m, problem.n) > max_short_side) {
      return Declined("both m and n are above 64");
    }
    Offer offer = skinny_offer(problem, device);
    offer.menu = skinny_menu(problem, device);
    return offer;
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    const int run = config.at("RUN");
    const auto aligned = [&](const Operand& x) { return !x.k_major || x.aligned_to(run); };
    const std::int64_t teams = config.at("TEAMS"), rows = config.at("ROWS");
    planner.split_k(config.at("SPLIT_K"), run);
    planner.define("SUMS_IN_QUADS", 1);
    planner.allow_joining(rows, teams * 4, rows * 4);
    // The tiles that share a part of the long operand run together.
    const Gemm& product = planner.problem();
    planner.visit_in_bands(product.m <= product.n ? static_cast<int>(max_short_side) : 1);
    planner.define(config, {"LANES", "TEAMS", "ROWS", "RUN", "STEPS", "DOT"});
    if (product.has_blocks()) planner.define("BY_CHUNKS", 1);
    planner.define("RUNS_ALIGNED", aligned(planner.a()) && aligned(planner.b()) ? 1 : 0);
    return {.name = "skinny",
            .groups = planner.tiles(rows, teams * 4),
            .group_size = teams * config.at("LANES")};
  }
};

}  // namespace

const Core& skinny_core() {
  static const Skinny core;
  return core;
}

}  // namespace clsweep::gemm
