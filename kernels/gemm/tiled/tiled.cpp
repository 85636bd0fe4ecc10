#include "kernels/gemm/tiled/tiled.hpp"

#include <fmt/core.h>

#include "device/quirks.hpp"
#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::gemm {
namespace {

bool can_fetch_wide(const Gemm& problem) {
  return (!problem.a_transposed || problem.b_transposed) && problem.k % 4 == 0;
}

bool relays_sums(const Device& device) { return has_quirk(device, Quirk::buffers_on_host); }

Space tiled_space(const Gemm& problem, const Device& device, Operands operands) {
  Space space;
  const auto group_m = space.parameter("GROUP_M", {4, 8, 16, 32});
  const auto group_n = space.parameter("GROUP_N", {8, 16, 32});
  const auto group_k = space.parameter("GROUP_K", {1, 2, 4, 8});
  const auto item_m = space.parameter("ITEM_M", {4, 8, 12, 16});
  const auto item_n = space.parameter("ITEM_N", {4, 8, 12, 16});
  const auto tile_k = space.parameter("TILE_K", {8, 16, 32, 64});
  const auto fetch_k = space.parameter("FETCH_K", {1, 2, 4});
  const auto fixed = space.parameter("FIXED", {0, 1});
  const auto pack =
      space.parameter("PACK", operands == Operands::strided ? std::vector{0, 1} : std::vector{0});
  const auto registers = space.parameter(
      "REGISTERS", device.ptx_level > 0 ? std::vector{0, 128, 168} : std::vector{0});

  const auto tile_m = group_m * item_m;
  const auto tile_n = group_n * item_n;
  const auto work_items = group_m * group_n * group_k;
  const auto sums = item_m * item_n;
  const auto bytes = size_of(sum_type(problem.type));
  space.require("the work-group fits the device", work_items <= device.max_group_size);
  space.require("two stages fit local memory",
                2 * tile_k * (tile_m + tile_n + 8) * bytes <= device.local_memory_bytes);
  space.require("the planes' exchange fits local memory",
                group_k == 1 || tile_m * tile_n * bytes <= device.local_memory_bytes);
  space.require("each plane takes two steps of a slice", tile_k >= 2 * group_k);
  if (relays_sums(device)) {
    space.require("the relayed rows fit local memory",
                  group_m * tile_n * bytes <= device.local_memory_bytes);
  }
  space.require("the sums fit a work-item's registers", sums * bytes <= 576);
  space.require("the sums fit a compute unit's registers",
                (sums * bytes + 160) * work_items <= 200'000);

  const auto fetched = (tile_m + tile_n) * tile_k / work_items;
  const auto unrolled = sums * tile_k / group_k;
  space.prefer("a work-item fetches at most 32 elements a step", fetched <= 32);
  space.prefer("a step is short enough to compile quickly",
               unrolled <= (device.type == DeviceType::cpu ? 512 : 2304));
  space.prefer("a step is long enough to pay for its barrier", tile_k / group_k >= 8);
  space.prefer(
      "a cap on registers is near what the sums need",
      registers == 0 || (sums * bytes / 4 + 48 <= registers && registers <= sums * 2 + 40));
  space.prefer("wide fetches need aligned rows along K",
               fetch_k == 1 || (pack == 0 && (can_fetch_wide(problem) ? 1 : 0)));
  space.prefer("a copy pays only for a large product",
               pack == 0 || (fixed == 0 && (std::min(problem.m, problem.n) >= 512 ? 1 : 0)));
  prefer_filled_tiles(space, tile_m, problem.m, 16);
  prefer_filled_tiles(space, tile_n, problem.n, 32);
  add_split_k(space, problem, device, tile_m, tile_n, tile_k);
  add_band(space, problem, tile_m);
  return space;
}

struct Shape {
  int group_m, group_n, item_m, item_n, tile_k;
  int group_k = 1;
};

// From the largest tile down.
std::vector<Shape> default_shapes(const Device& device) {
  std::vector<Shape> shapes{
      {16, 16, 8, 8, 16}, {16, 16, 8, 8, 8}, {8, 16, 8, 8, 16}, {16, 8, 8, 8, 16}};
  // Planes share K out with no second launch.
  if (has_quirk(device, Quirk::launches_are_slow)) {
    shapes.insert(shapes.end(), {{8, 8, 8, 8, 32, 4},
                                 {8, 8, 8, 4, 32, 4},
                                 {4, 8, 8, 4, 64, 8},
                                 {4, 16, 4, 4, 32, 4},
                                 {4, 8, 4, 4, 32, 4}});
  }
  shapes.insert(
      shapes.end(),
      {{8, 16, 8, 4, 16}, {8, 16, 4, 4, 16}, {4, 32, 4, 4, 16}, {8, 8, 4, 4, 16}, {4, 8, 4, 4, 8}});
  return shapes;
}

bool packs_by_default(const Gemm& problem, const Device& device, Operands operands) {
  if (operands != Operands::strided || has_quirk(device, Quirk::buffers_on_host)) return false;
  const std::int64_t least_side = has_quirk(device, Quirk::launches_are_slow) ? 2048 : 1024;
  return std::min({problem.m, problem.n, 2 * problem.k}) >= least_side;
}

// The largest tile that the problem fills and that leaves no compute unit idle.
std::optional<Config> tiled_default(const Space& space, const Gemm& problem, const Device& device,
                                    Operands operands) {
  const bool pack = packs_by_default(problem, device, operands);
  const bool wide = !pack && can_fetch_wide(problem);
  std::optional<Config> chosen;
  for (const Shape& shape : default_shapes(device)) {
    const int tile_m = shape.group_m * shape.item_m;
    const int tile_n = shape.group_n * shape.item_n;
    const int split = default_split_k(problem, device, tile_m, tile_n, 3);
    // Two large work-groups share a compute unit only under this cap.
    const bool cap_registers =
        device.ptx_level > 0 && tile_m * tile_n == 128 * 128 && problem.type != Type::f64;
    const Config config{{"GROUP_M", shape.group_m},
                        {"GROUP_N", shape.group_n},
                        {"GROUP_K", shape.group_k},
                        {"ITEM_M", shape.item_m},
                        {"ITEM_N", shape.item_n},
                        {"TILE_K", shape.tile_k},
                        {"FETCH_K", wide ? std::min(4, shape.tile_k / 4) : 1},
                        {"FIXED", 0},
                        {"PACK", pack ? 1 : 0},
                        {"REGISTERS", cap_registers ? 128 : 0},
                        {"SPLIT_K", split},
                        {"BAND", default_band(problem, tile_m)}};
    const auto point = space.point_of(config);
    if (!point || !space.worth_trying(*point)) continue;
    chosen = config;
    const auto groups = ceil_div(problem.m, tile_m) * ceil_div(problem.n, tile_n) * problem.batch;
    const bool smallest_useful = tile_m * tile_n <= 32 * 32;
    if (smallest_useful || 4 * groups * std::min(split, 4) >= 7 * device.compute_units) break;
  }
  return chosen;
}

Packing packing(const Operand& operand) {
  return !operand.k_major && operand.whole_quads ? Packing::none : Packing::row_contiguous;
}

class Tiled final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "tiled"; }
  [[nodiscard]] Files files(Operands /*operands*/) const override {
    return {"gemm/tiled/tiled.cl"};
  }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands operands) const override {
    Space space = tiled_space(problem, device, operands);
    const auto config = tiled_default(space, problem, device, operands);
    if (!config) return Declined("the device's work-groups or its local memory are too small");
    const bool at_home = device.type != DeviceType::cpu && device.has_local_memory;
    return Offer{std::move(space), *config, at_home ? Promise::good : Promise::poor, true};
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    if (config.at("PACK") != 0) planner.pack(packing(planner.a()), packing(planner.b()));
    planner.split_k(config.at("SPLIT_K"), config.at("TILE_K"));
    planner.visit_in_bands(config.at("BAND"));
    if (config.at("FIXED") != 0) planner.fix_geometry();
    planner.define(config,
                   {"GROUP_M", "GROUP_N", "GROUP_K", "ITEM_M", "ITEM_N", "TILE_K", "FETCH_K"});
    planner.define("RELAY", relays_sums(planner.device()) ? 1 : 0);
    const std::int64_t group_m = config.at("GROUP_M");
    const std::int64_t group_n = config.at("GROUP_N");
    const int registers = config.at("REGISTERS");
    return {.name = "tiled",
            .groups = planner.tiles(group_m * config.at("ITEM_M"), group_n * config.at("ITEM_N")),
            .group_size = group_m * group_n * config.at("GROUP_K"),
            .options = registers == 0 ? "" : fmt::format("-cl-nv-maxrregcount={}", registers)};
  }
};

}  // namespace

const Core& tiled_core() {
  static const Tiled core;
  return core;
}

}  // namespace clsweep::gemm
