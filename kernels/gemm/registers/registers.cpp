#include "kernels/gemm/registers/registers.hpp"

#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::gemm {
namespace {

class Registers final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "registers"; }
  [[nodiscard]] Files files(Operands /*operands*/) const override {
    return {"gemm/common/dot.cl", "gemm/registers/registers.cl"};
  }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands /*operands*/) const override {
    Space space;
    const auto group_m = space.parameter("GROUP_M", {1, 2, 4, 8, 16});
    const auto group_n = space.parameter("GROUP_N", {1, 4, 8, 16, 32, 64, 128});
    const auto item_m = space.parameter("ITEM_M", {1, 2, 4, 8});
    const auto item_n = space.parameter("ITEM_N", {4, 8});
    const auto steps = space.parameter("STEPS", {1, 2, 4});
    space.require("the work-group fits the device", group_m * group_n <= device.max_group_size);
    space.prefer("the work-group is small enough for its registers", group_m * group_n <= 256);
    space.prefer("a GPU's work-group fills its lanes",
                 group_m * group_n >= 16 ||
                     (device.type == DeviceType::cpu || problem.m * problem.n < 256 ? 1 : 0));
    space.prefer("the loop is short enough to compile quickly", item_m * item_n * steps <= 64);
    prefer_filled_tiles(space, group_m * item_m, problem.m, 1);
    prefer_filled_tiles(space, group_n * item_n, problem.n, 4);
    add_dot(space, problem, device);
    add_split_k(space, problem, device, group_m * item_m, group_n * item_n, 16);
    add_band(space, problem, group_m * item_m);

    const int rows = largest_within({1, 2, 4}, problem.m);
    const std::int64_t items = std::min<std::int64_t>(64, device.max_group_size);
    const int down = largest_within({1, 2, 4, 8}, std::min(problem.m / rows, items));
    const int across = largest_within({1, 4, 8, 16, 32, 64}, std::min(problem.n / 4, items / down));
    const Config config{{"GROUP_M", down},
                        {"GROUP_N", across},
                        {"ITEM_M", rows},
                        {"ITEM_N", 4},
                        {"STEPS", rows == 1 ? 4 : 1},
                        {"DOT", 0},
                        {"SPLIT_K", default_split_k(problem, device, std::int64_t{down} * rows,
                                                    std::int64_t{across} * 4, 8)},
                        {"BAND", 1}};
    const bool vector_times_matrix = problem.m <= 4 && !problem.b_transposed;
    if (device.type == DeviceType::cpu) return Offer{space, config, Promise::poor};
    return Offer{space, config, vector_times_matrix ? Promise::excellent : Promise::fair};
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
