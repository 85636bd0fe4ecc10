#include "kernels/gemm/tensor/pipeline.hpp"

#include "kernels/gemm/common/spaces.hpp"
#include "kernels/gemm/tensor/common.hpp"

namespace clsweep::gemm {
namespace {

// No unit turns bytes as it reads them.
Needs pipeline_needs(Type type) { return {.k_major = type == Type::i8, .whole_chunks = true}; }

// A lane has 256 registers on every unit. The rest of them hold addresses.
constexpr std::int64_t registers_for_data = 192;

// The sums, the fragments, and the chunks on their way to local memory, of a unit whose lanes move
// those. It takes numbers or formulas.
template <typename Number>
Number data_registers(const MatrixUnit& unit, const Number& warps, const Number& warp_m,
                      const Number& warp_n, const Number& stage_bytes, const Number& ahead) {
  return warp_m * warp_n / unit.lanes + (warp_m + warp_n) / 16 * unit.fragment_words * (1 + ahead) +
         stage_bytes / 4 / (warps * unit.lanes);
}

// What a byte of an operand costs to read from local memory, in bytes. Several lanes may hold the
// same one, and lanes that gather from across lines use a part of each access.
double reading_share(const MatrixUnit& unit, bool k_major) {
  if (unit.moves_data) return 1;
  return real(unit.fragment_words * unit.lanes) / 128 * (k_major ? 1 : 2);
}

Offer pipeline_offer(const MatrixUnit& unit, const Gemm& problem, const Device& device,
                     Operands operands) {
  Offer offer;
  Space& space = offer.space;
  const auto warps_m = space.parameter("WARPS_M", unit.warps_a_side);
  const auto warps_n = space.parameter("WARPS_N", unit.warps_a_side);
  const auto warp_m = space.parameter("WARP_M", {16, 32, 48, 64});
  const auto warp_n = space.parameter("WARP_N", {16, 32, 48, 64});
  const auto slice_bytes = space.parameter("SLICE_BYTES", {64, 128, 256, 512});
  const auto stages =
      space.parameter("STAGES", unit.moves_data ? std::vector{2, 3, 4, 6, 8} : std::vector{2});
  if (unit.moves_data) {
    add_cached(space, operands);
  } else {
    space.parameter("CACHED", {1});  // as plain loads always are
  }

  const std::int64_t bytes = size_of(problem.type), lanes = unit.lanes;
  const auto warps = warps_m * warps_n;
  const auto tile_m = warps_m * warp_m;
  const auto tile_n = warps_n * warp_n;
  const auto tile_k = slice_bytes / bytes;
  const auto stage = (tile_m + tile_n) * slice_bytes;
  const auto sum_registers = warp_m * warp_n * size_of(sum_type(problem.type)) / (4 * lanes);
  space.require("the work-group fits the device",
                warps <= std::min<std::int64_t>(32, device.max_group_size / lanes));
  space.require("the stages fit local memory", stages * stage + 128 <= static_local_bytes(device));
  space.require("the sums fit a work-item's registers", sum_registers <= 128);
  space.require("the sums fit a compute unit's registers",
                sum_registers * warps * lanes <= 32 << 10);
  space.prefer("a work-item copies at most 16 chunks a step", stage <= warps * lanes * 16 * 16);
  space.prefer("K is deep enough for the stages",
               (stages - 1) * slice_bytes <= std::max<std::int64_t>(problem.k * bytes, 128));
  prefer_filled_tiles(space, tile_m, problem.m, 16);
  prefer_filled_tiles(space, tile_n, problem.n, 16);
  const auto split = add_split_k(space, problem, device, tile_m, tile_n, tile_k);
  const auto band = add_band(space, problem, tile_m);
  Formula registers = sum_registers;
  if (!unit.moves_data) {
    const auto ahead = space.parameter("AHEAD", {0, 1});
    registers = data_registers(unit, warps, warp_m, warp_n, stage, ahead);
    space.prefer("nothing spills", registers <= registers_for_data);
  }

  const ProductCost cost(problem, device, operands);
  const bool strided = operands == Operands::strided;
  const Needs needs = pipeline_needs(problem.type);
  const double packing_us = strided ? packing_us_to_meet(needs, problem, cost) : 0;
  const double matrix_lanes = matrix_lanes_for(problem.type, cost.rates()) * unit.speed;
  const double reading_a = reading_share(unit, needs.k_major || !problem.a_transposed);
  const double reading_b = reading_share(unit, needs.k_major || problem.b_transposed);
  // Across rows, a warp's chunks are spread over more lines of the cache, however narrow the tile.
  const auto instructions_for_16_bytes = [line = 128 / cost.element_bytes()](double rows,
                                                                             bool k_major) {
    return k_major ? 10 * rows : 20 * std::max(rows, line);
  };
  offer.estimate = [=](const Point& p) {
    constexpr double local_bytes_a_cycle = 100, cycles_for_a_turn = 80;
    const double count = warps_m.real(p) * warps_n.real(p), depth = slice_bytes.real(p);
    const double items = count * real(lanes), rows = tile_m.real(p), columns = tile_n.real(p);
    const double read = warp_m.real(p) * reading_a + warp_n.real(p) * reading_b;
    const double moved = (rows + columns + count * read) * depth;
    const double copying = depth / 16 *
                           (instructions_for_16_bytes(rows, !problem.a_transposed) +
                            instructions_for_16_bytes(columns, problem.b_transposed));
    const double cycles = overlapped(rows * columns * tile_k.real(p) / matrix_lanes,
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
                         .least_step_cycles = cycles_for_a_turn * depth / 32 + copying / items,
                         .steps_ahead = stages.real(p) - 1,
                         .work_items = items,
                         .registers = registers.real(p) + 64,
                         .local_bytes = stages.real(p) * stage.real(p),
                         .items_for_half_speed = 16});
  };
  return offer;
}

std::int64_t lines_of(const WarpGrid& grid) {
  return std::int64_t{grid.down} * grid.rows + std::int64_t{grid.across} * grid.columns;
}

// `depth` is K in bytes, and `room` the local memory.
Point with_a_deep_ring(const WarpGrid& grid, std::int64_t depth, std::int64_t room, int band) {
  const std::int64_t lines = lines_of(grid);
  // Narrow tiles stream an operand, and need more of it under way.
  const int slice_bytes = 3 * lines * 128 < room && depth >= 256 ? 128 : 64;
  const int stages = largest_within(
      {2, 3, 4, 6}, std::min({(room - 128) / (lines * slice_bytes), 1 + depth / slice_bytes,
                              std::int64_t{lines > 96 ? 3 : 6}}));
  return {grid.down,     grid.across, grid.rows, grid.columns, slice_bytes, stages, /*CACHED*/ 0,
          /*SPLIT_K*/ 1, band};
}

Point with_two_stages(const MatrixUnit& unit, const WarpGrid& grid, bool may_go_deep,
                      std::int64_t room, int band) {
  const std::int64_t lines = lines_of(grid), warps = std::int64_t{grid.down} * grid.across;
  // A default keeps well clear of spills, since it serves every layout of the operands.
  const auto fits = [&](std::int64_t slice_bytes, std::int64_t ahead) {
    return data_registers<std::int64_t>(unit, warps, grid.rows, grid.columns, lines * slice_bytes,
                                        ahead) < registers_for_data * 2 / 3;
  };
  // Two work-groups should share a unit, so that one multiplies while the other waits.
  const int slice_bytes = may_go_deep && lines * 2 * 2 * 128 <= room && fits(128, 1) ? 128 : 64;
  return {grid.down,     grid.across, grid.rows,
          grid.columns,  slice_bytes, /*STAGES*/ 2,
          /*CACHED*/ 1,
          /*SPLIT_K*/ 1, band,        /*AHEAD*/ fits(slice_bytes, 1) ? 1 : 0};
}

std::vector<Point> pipeline_menu(const MatrixUnit& unit, const Gemm& problem, const Device& device,
                                 Operands operands) {
  const std::int64_t room = static_local_bytes(device);
  const std::int64_t depth = problem.k * size_of(problem.type);
  // Intel's compiler spills the places of a deep slice's windows.
  const bool may_go_deep =
      depth >= 256 && (operands == Operands::strided || device.vendor_id != intel_vendor);
  std::vector<Point> menu;
  for (const WarpGrid& grid : unit.menu) {
    const int band = default_band(problem, std::int64_t{grid.down} * grid.rows);
    menu.push_back(unit.moves_data ? with_a_deep_ring(grid, depth, room, band)
                                   : with_two_stages(unit, grid, may_go_deep, room, band));
  }
  return menu;
}

}  // namespace

Files Pipeline::files() const {
  Files all{"gemm/common/joining.cl", "gemm/tensor/slices.cl"};
  all.insert(all.end(), kind_.files.begin(), kind_.files.end());
  all.insert(all.end(), {"gemm/tensor/copying.cl", "gemm/tensor/pipeline.cl"});
  return all;
}

Answer Pipeline::offer(const Gemm& problem, const Device& device, Operands operands) const {
  const UnitAnswer answer = kind_.unit_for(problem.type, device);
  if (const auto* declined = std::get_if<Declined>(&answer)) return *declined;
  if (problem.type == Type::f32 && problem.weights != Weights::none)
    return Declined("needs 16-bit activations");
  const auto& unit = std::get<MatrixUnit>(answer);
  Offer offer = pipeline_offer(unit, once_expanded(problem), device, operands);
  offer.menu = pipeline_menu(unit, problem, device, operands);
  add_expanding(problem, device, offer);
  return offer;
}

MainKernel Pipeline::prepare(Planner& planner, const Config& config) const {
  const Type type = planner.problem().type;
  const auto unit = std::get<MatrixUnit>(kind_.unit_for(type, planner.device()));
  const std::int64_t warps_m = config.at("WARPS_M"), warps_n = config.at("WARPS_N");
  const std::int64_t tile_m = warps_m * config.at("WARP_M");
  const std::int64_t tile_n = warps_n * config.at("WARP_N");
  const std::int64_t group_size = warps_m * warps_n * unit.lanes;
  planner.expand_weights();
  pack_to_meet(pipeline_needs(type), planner);
  planner.split_k(config.at("SPLIT_K"), config.at("SLICE_BYTES") / size_of(type));
  planner.allow_joining(tile_m, tile_n, tile_m * tile_n / group_size);
  planner.visit_in_bands(config.at("BAND"));
  planner.define(config,
                 {"WARPS_M", "WARPS_N", "WARP_M", "WARP_N", "SLICE_BYTES", "STAGES", "CACHED"});
  planner.define("AHEAD", unit.moves_data ? 1 : config.at("AHEAD"));
  planner.define("LANES", unit.lanes);
  planner.define("COPIERS", group_size);
  for (const auto& [macro, value] : unit.macros) planner.define(macro, value);
  return {.name = "mma",
          .groups = planner.tiles(tile_m, tile_n),
          .group_size = group_size,
          .options = unit.options};
}

}  // namespace clsweep::gemm
