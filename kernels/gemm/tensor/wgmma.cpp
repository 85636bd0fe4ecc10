#include "kernels/gemm/common/spaces.hpp"
#include "kernels/gemm/tensor/common.hpp"
#include "kernels/gemm/tensor/tensor.hpp"
#include "kernels/gemm/tensor/warpgroups.hpp"

namespace clsweep::gemm {
namespace {

constexpr std::initializer_list<int> stage_counts{2, 3, 4, 5, 6, 8, 10, 12};

// wgmma turns only elements of two bytes.
bool reads_only_along_k(Type type) { return size_of(type) != 2; }

Offer wgmma_offer(const Gemm& problem, const Device& device, Operands operands) {
  // A range of rows would otherwise run most of the menu.
  Offer offer{.gain_worth_a_program = operands == Operands::strided ? 0.008 : 0.0025};
  Space& space = offer.space;
  const auto warpgroups = space.parameter("WARPGROUPS", {1, 2, 3});
  const auto strips = space.parameter("STRIPS", {1, 2});
  const auto tile_n = space.parameter("TILE_N", {16, 32, 48, 64, 96, 128, 160, 192, 224, 256});
  const auto stages = space.parameter("STAGES", stage_counts);
  const bool strided = operands == Operands::strided;
  // Warpgroups that gather the slices, or 0 for the copy engine.
  const auto gatherers =
      space.parameter("GATHERERS", strided ? std::vector{0, 1} : std::vector{1, 2});
  add_cached(space, operands);
  const auto resident = space.launch_parameter("RESIDENT", {1, 2, 3, 4});

  const auto tile_m = warpgroups * strips * 64;
  const auto local_bytes = stages * (tile_m + tile_n) * ring_line_bytes + ring_bookkeeping_bytes;
  const auto sums = strips * tile_n / 2;
  const bool b_in_boxes = !problem.b_transposed && !reads_only_along_k(problem.type);
  const auto work_items = (warpgroups + gatherers) * 128 + (gatherers == 0) * 32;
  space.require("the ring fits local memory", local_bytes <= static_local_bytes(device));
  space.require("a box of the copy engine has at most 256 rows", tile_m <= 256);
  space.require("the sums fit the registers",
                sums <= 128 && sums * warpgroups <= 288 &&
                    (gatherers == 0 || work_items * (sums + 32) <= 65'536));
  space.require("B is copied in whole boxes unless it is K-major",
                tile_n % (b_in_boxes ? 64 : 16) == 0);
  space.prefer("the resident work-groups fit a compute unit",
               resident * (local_bytes + 1024) <= static_local_bytes(device) + 2048 &&
                   resident * work_items * (sums + 32) <= 65'536);
  prefer_filled_tiles(space, tile_m, problem.m, 64);
  prefer_filled_tiles(space, tile_n, problem.n, b_in_boxes ? 64 : 16);
  const std::int64_t depth = ring_line_bytes / size_of(problem.type);
  const auto split = add_split_k(space, problem, device, tile_m, tile_n, depth);
  const auto band = add_band(space, problem, tile_m);

  const ProductCost cost(problem, device, operands);
  const double before_us =
      strided ? packing_us_to_meet({reads_only_along_k(problem.type)}, problem, cost) : 0;
  const double lanes = matrix_lanes_for(problem.type, cost.rates());
  offer.estimate = [=](const Point& p) {
    const double rows = tile_m.real(p), columns = tile_n.real(p);
    constexpr double cycles_to_read_a_line = 0.6, cycles_to_gather_a_line = 3.75;
    // Local memory is written once, and each strip reads all of B's lines.
    const double lines = rows + columns + rows / 64 * (64 + columns);
    const double products = rows * columns * static_cast<double>(depth) / lanes;
    // A second warpgroup helps little, since both wait for the same cache.
    const double gathered =
        gatherers(p) == 0 ? 0 : (rows + columns) * (gatherers(p) == 2 ? 0.875 : 1);
    return before_us +
           cost.time_us({.tile_m = tile_m(p),
                         .tile_n = tile_n(p),
                         .step = depth,
                         .split = split(p),
                         .band = band(p),
                         .can_join = true,
                         .step_cycles = overlapped(products, cycles_to_read_a_line * lines,
                                                   cycles_to_gather_a_line * gathered),
                         .tile_cycles = 256,
                         .start_us = ring_start_us(gatherers(p) > 0),
                         .least_step_cycles = 128,
                         .steps_ahead = stages.real(p) - 1.5,
                         .work_items = 128 * warpgroups.real(p),
                         .registers = sums.real(p) + 32,
                         .local_bytes = local_bytes.real(p),
                         .most_resident = resident.real(p),
                         .items_for_half_speed = 16});
  };
  return offer;
}

// Those that serve most sizes come first. Each has as many stages as fit a compute unit.
std::vector<Point> wgmma_menu(const Gemm& problem, const Device& device, Operands operands) {
  using Tiles = std::vector<std::pair<int, int>>;
  const bool strided = operands == Operands::strided;
  const Tiles tiles =
      strided ? Tiles{{128, 256}, {128, 128}, {64, 128}, {128, 160}, {64, 48},
                      {192, 192}, {128, 96},  {64, 64},  {128, 64},  {128, 192},
                      {64, 96},   {192, 128}, {64, 256}, {128, 32},  {64, 32}}
              : Tiles{{128, 256}, {256, 128}, {192, 192}, {128, 192}, {192, 128}, {128, 160},
                      {128, 128}, {64, 256},  {256, 64},  {128, 96},  {64, 128},  {128, 64},
                      {256, 32},  {64, 64},   {128, 32},  {64, 32}};
  const std::int64_t lines =
      (static_local_bytes(device) - ring_bookkeeping_bytes) / ring_line_bytes;
  std::vector<Point> menu;
  menu.reserve(tiles.size());
  for (const auto& [rows, columns] : tiles) {
    const int strips = rows > 192 ? 2 : 1;
    // A tall, narrow tile multiplies little for each line that is gathered.
    const int gatherers = strided ? 0 : rows > 3 * columns && strips > 1 ? 2 : 1;
    // Windows come from the cache, and need fewer loads under way.
    const int stages =
        std::min(largest_within(stage_counts, lines / (rows + columns)), strided ? 12 : 8);
    menu.push_back({rows / 64 / strips, strips, columns, stages, gatherers, /*CACHED*/ 0,
                    /*RESIDENT*/ 1, /*SPLIT_K*/ 1, default_band(problem, rows)});
  }
  return menu;
}

class Wgmma final : public WarpgroupCore {
 public:
  [[nodiscard]] std::string name() const override { return "wgmma"; }
  [[nodiscard]] Files files() const override {
    return {"gemm/tensor/units/nvidia_sums.cl", "gemm/tensor/wgmma.cl",
            "gemm/tensor/warpgroups_kernel.cl"};
  }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands operands) const override {
    if (const auto reason = objection(device)) return Declined(*reason);
    if (problem.type == Type::f32 || problem.type == Type::f64) {
      return Declined("wgmma takes only f16, bf16, tf32 and i8");
    }
    if (operands == Operands::windows && reads_only_along_k(problem.type) &&
        (problem.a_transposed || !problem.b_transposed))
      return Declined("wgmma reads tf32 only along K");
    Offer offer = wgmma_offer(once_expanded(problem), device, operands);
    offer.menu = wgmma_menu(problem, device, operands);
    add_expanding(problem, device, offer);
    return offer;
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    const Type type = planner.problem().type;
    const std::int64_t warpgroups = config.at("WARPGROUPS"), gatherers = config.at("GATHERERS");
    const std::int64_t tile_m = warpgroups * config.at("STRIPS") * 64, tile_n = config.at("TILE_N");
    planner.expand_weights();
    pack_to_meet({reads_only_along_k(type), gatherers > 0}, planner);
    if (!planner.b().k_major && tile_n % 64 != 0) throw Declined("B is copied in whole boxes");
    planner.split_k(config.at("SPLIT_K"), ring_line_bytes / size_of(type));
    planner.define(config, {"STRIPS", "CACHED"});
    planner.define("A_TRANSPOSED", planner.a().k_major ? 0 : 1);
    planner.define("B_TRANSPOSED", planner.b().k_major ? 0 : 1);
    return kernel_for(
        planner, config,
        {.tile_m = tile_m, .tile_n = tile_n, .width = tile_n, .gatherers = 128 * gatherers});
  }
};

}  // namespace

const Core& wgmma_core() {
  static const Wgmma core;
  return core;
}

}  // namespace clsweep::gemm
