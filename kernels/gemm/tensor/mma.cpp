#include "kernels/gemm/common/spaces.hpp"
#include "kernels/gemm/tensor/common.hpp"
#include "kernels/gemm/tensor/tensor.hpp"

namespace clsweep::gemm {
namespace {

// ldmatrix cannot turn bytes.
Needs mma_needs(Type type) { return {.k_major = type == Type::i8, .whole_chunks = true}; }

Offer mma_offer(const Gemm& problem, const Device& device, Operands operands) {
  Offer offer;
  Space& space = offer.space;
  const auto warps_m = space.parameter("WARPS_M", {1, 2, 4});
  const auto warps_n = space.parameter("WARPS_N", {1, 2, 4});
  const auto warp_m = space.parameter("WARP_M", {16, 32, 48, 64});
  const auto warp_n = space.parameter("WARP_N", {16, 32, 48, 64});
  const auto slice_bytes = space.parameter("SLICE_BYTES", {64, 128, 256, 512});
  const auto stages = space.parameter("STAGES", {2, 3, 4, 6, 8});
  add_cached(space, operands);

  const std::int64_t bytes = size_of(problem.type);
  const auto tile_m = warps_m * warp_m;
  const auto tile_n = warps_n * warp_n;
  const auto tile_k = slice_bytes / bytes;
  const auto stage = (tile_m + tile_n) * slice_bytes;
  const auto sum_registers = warp_m * warp_n * size_of(sum_type(problem.type)) / 128;
  space.require("the stages fit local memory", stages * stage + 128 <= static_local_bytes(device));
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

  const ProductCost cost(problem, device, operands);
  const bool strided = operands == Operands::strided;
  const double packing_us =
      strided ? packing_us_to_meet(mma_needs(problem.type), problem, cost) : 0;
  // On Hopper, mma.sync reaches little more than half of what wgmma does.
  const double lanes = matrix_lanes_for(problem.type, cost.rates()) *
                       (device.ptx_level == 90 && problem.type != Type::f64 ? 0.5 : 1);
  // Across rows, a warp's chunks are spread over more lines of the cache, however narrow the tile.
  const auto instructions_for_16_bytes = [line = 128 / cost.element_bytes()](double rows,
                                                                             bool k_major) {
    return k_major ? 10 * rows : 20 * std::max(rows, line);
  };
  offer.estimate = [=](const Point& p) {
    constexpr double local_bytes_a_cycle = 100, cycles_for_a_turn = 80;
    const double warps = warps_m.real(p) * warps_n.real(p), depth = slice_bytes.real(p);
    const double rows = tile_m.real(p), columns = tile_n.real(p);
    const double moved = (rows + columns + warps * (warp_m.real(p) + warp_n.real(p))) * depth;
    const double copying = depth / 16 *
                           (instructions_for_16_bytes(rows, !problem.a_transposed) +
                            instructions_for_16_bytes(columns, problem.b_transposed));
    const double cycles = overlapped(rows * columns * tile_k.real(p) / lanes,
                                     moved / local_bytes_a_cycle, copying / cost.rates().lanes);
    return packing_us +
           cost.time_us({.tile_m = tile_m(p),
                         .tile_n = tile_n(p),
                         .step = tile_k(p),
                         .split = split(p),
                         .band = band(p),
                         .can_join = true,
                         .step_cycles = cycles,
                         .tile_cycles = 1500,
                         .least_step_cycles = cycles_for_a_turn * depth / 32 + copying / warps / 32,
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
  constexpr auto shapes = std::to_array<Warps>({{2, 4, 64, 64},
                                                {2, 2, 64, 64},
                                                {4, 1, 64, 64},
                                                {2, 2, 64, 32},
                                                {2, 2, 32, 64},
                                                {2, 2, 32, 32},
                                                {4, 1, 64, 16},
                                                {1, 4, 16, 64},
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
    // Narrow tiles stream an operand, and need more of it under way.
    const int slice_bytes = 3 * lines * 128 < room && depth >= 256 ? 128 : 64;
    const int stages = largest_within(
        {2, 3, 4, 6}, std::min({(room - 128) / (lines * slice_bytes), 1 + depth / slice_bytes,
                                std::int64_t{lines > 96 ? 3 : 6}}));
    menu.push_back({down, across, rows, columns, slice_bytes, stages, /*CACHED*/ 0, /*SPLIT_K*/ 1,
                    default_band(problem, std::int64_t{down} * rows)});
  }
  return menu;
}

// One pipeline, over any matrix unit.
class Pipeline final : public Core {
 public:
  explicit Pipeline(MatrixUnit unit) : unit_(std::move(unit)) {}

  [[nodiscard]] std::string name() const override { return unit_.name; }
  [[nodiscard]] PreparedAs best_copy(Constant /*operand*/) const override {
    return PreparedAs::k_major;
  }
  [[nodiscard]] Files prelude() const override { return unit_.prelude; }
  [[nodiscard]] Files files() const override {
    Files all{"gemm/common/joining.cl", "gemm/tensor/slices.cl"};
    all.insert(all.end(), unit_.files.begin(), unit_.files.end());
    all.insert(all.end(), {"gemm/tensor/copying.cl", "gemm/tensor/pipeline.cl"});
    return all;
  }

  [[nodiscard]] bool portable() const override { return false; }
  [[nodiscard]] Trust trust_on(const Device& /*device*/) const override { return unit_.trust; }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands operands) const override {
    if (const auto objection = unit_.objection(problem.type, device)) return Declined(*objection);
    if (problem.type == Type::f32 && problem.weights != Weights::none)
      return Declined("needs 16-bit activations");
    Offer offer = mma_offer(once_expanded(problem), device, operands);
    offer.menu = mma_menu(problem, device);
    add_expanding(problem, device, offer);
    return offer;
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    const Type type = planner.problem().type;
    const std::int64_t warps_m = config.at("WARPS_M"), warps_n = config.at("WARPS_N");
    const std::int64_t tile_m = warps_m * config.at("WARP_M");
    const std::int64_t tile_n = warps_n * config.at("WARP_N");
    const std::int64_t group_size = warps_m * warps_n * unit_.lanes;
    planner.expand_weights();
    pack_to_meet(mma_needs(type), planner);
    planner.split_k(config.at("SPLIT_K"), config.at("SLICE_BYTES") / size_of(type));
    planner.allow_joining(tile_m, tile_n, tile_m * tile_n / group_size);
    planner.visit_in_bands(config.at("BAND"));
    planner.define(config,
                   {"WARPS_M", "WARPS_N", "WARP_M", "WARP_N", "SLICE_BYTES", "STAGES", "CACHED"});
    planner.define("LANES", unit_.lanes);
    planner.define("COPIERS", group_size);
    if (unit_.prepare) unit_.prepare(planner);
    return {.name = "mma", .groups = planner.tiles(tile_m, tile_n), .group_size = group_size};
  }

 private:
  MatrixUnit unit_;
};

std::optional<std::string> nvidia_objection(Type type, const Device& device) {
  if (device.ptx_level < 75) return "needs NVIDIA's own driver and sm_75 or later";
  if (type == Type::f32) return "tensor cores have no f32; ask for tf32";
  if (device.ptx_level < 80 && type != Type::f16 && type != Type::i8)
    return "Turing's tensor cores take only f16 and i8";
  return std::nullopt;
}

}  // namespace

std::unique_ptr<const Core> pipeline_over(MatrixUnit unit) {
  return std::make_unique<Pipeline>(std::move(unit));
}

const Core& mma_core() {
  static const Pipeline core(
      {.name = "mma",
       .lanes = 32,
       .prelude = {"gemm/tensor/ptx.cl"},
       .files = {"gemm/tensor/units/nvidia_copies.cl", "gemm/tensor/units/nvidia.cl",
                 "gemm/tensor/units/nvidia_sums.cl"},
       .trust = Trust::always,  // it uses nothing but documented PTX
       .objection = nvidia_objection});
  return core;
}

MatrixUnit plain_unit(std::string name, std::int64_t lanes, std::string row, std::string column) {
  return {.name = std::move(name),
          .lanes = lanes,
          .files = {"gemm/tensor/units/plain.cl"},
          .objection = [](Type, const Device&) { return std::nullopt; },
          .prepare =
              [row = std::move(row), column = std::move(column)](Planner& planner) {
                planner.ignore_alignment();
                planner.define("SUM_ROW(lane, i)", "(" + row + ")");
                planner.define("SUM_COLUMN(lane, i)", "(" + column + ")");
              }};
}

}  // namespace clsweep::gemm
