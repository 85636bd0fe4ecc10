#include "kernels/gemm/skinny/skinny.hpp"

#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::gemm {
namespace {

constexpr std::int64_t max_short_side = 64;

Space skinny_space(const Gemm& problem, const Device& device) {
  const bool on_cpu = device.type == DeviceType::cpu;
  Space space;
  const auto lanes = space.parameter("LANES", {1, 4, 8, 16, 32, 64, 128, 256});
  const auto teams = space.parameter("TEAMS", {1, 2, 4, 8, 16});
  const auto rows = space.parameter("ROWS", {1, 2, 4, 6, 8, 16});
  const auto run = space.parameter("RUN", {4, 8, 16});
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
  add_dot(space, problem, device);
  add_split_k(space, problem, device, rows, teams * 4, lanes * run);
  return space;
}

class Skinny final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "skinny"; }
  [[nodiscard]] Files files(Operands /*operands*/) const override {
    return {"gemm/common/dot.cl", "gemm/skinny/skinny.cl"};
  }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands /*operands*/) const override {
    if (std::min(problem.m, problem.n) > max_short_side) {
      return Declined("both m and n are above 64");
    }
    const bool on_cpu = device.type == DeviceType::cpu;
    const std::int64_t run_bytes = on_cpu ? device.vector_bytes : 16;
    const int run =
        largest_within({4, 8, 16}, std::min(run_bytes / size_of(problem.type), problem.k));
    const int lanes = on_cpu ? 1 : largest_within({4, 8, 16, 32, 64}, problem.k / run / 4);
    const Config config{{"LANES", lanes},
                        {"TEAMS", on_cpu ? 4 : std::min(64 / lanes, 4)},
                        {"ROWS", largest_within({1, 2, 4}, problem.m)},
                        {"RUN", run},
                        {"STEPS", problem.m == 1 && !on_cpu ? 4 : 1},
                        {"DOT", 0},
                        {"SPLIT_K", 1}};
    Space space = skinny_space(problem, device);
    if (space.objection(config)) {
      return Declined("the device's work-groups or its local memory are too small");
    }
    // It streams the long operand at full speed only if that lies along K.
    const bool streams = problem.m <= problem.n ? problem.b_transposed : !problem.a_transposed;
    const std::int64_t short_side = std::min(problem.m, problem.n);
    if (!streams || problem.k < 64 || short_side > 16) return Offer{space, config, Promise::poor};
    return Offer{space, config, short_side <= 4 ? Promise::excellent : Promise::good};
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    const int run = config.at("RUN");
    const auto aligned = [&](const Operand& x) { return !x.k_major || x.aligned_to(run); };
    const std::int64_t teams = config.at("TEAMS");
    planner.split_k(config.at("SPLIT_K"), run);
    // The tiles that share a part of the long operand run together.
    const Gemm& product = planner.problem();
    planner.visit_in_bands(product.m <= product.n ? static_cast<int>(max_short_side) : 1);
    planner.define(config, {"LANES", "TEAMS", "ROWS", "RUN", "STEPS", "DOT"});
    planner.define("RUNS_ALIGNED", aligned(planner.a()) && aligned(planner.b()) ? 1 : 0);
    return {.name = "skinny",
            .groups = planner.tiles(config.at("ROWS"), teams * 4),
            .group_size = teams * config.at("LANES")};
  }
};

}  // namespace

const Core& skinny_core() {
  static const Skinny core;
  return core;
}

}  // namespace clsweep::gemm
