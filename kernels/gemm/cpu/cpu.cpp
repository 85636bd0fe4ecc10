#include "kernels/gemm/cpu/cpu.hpp"

#include "kernels/gemm/cpu/cpu_cost.hpp"
#include "kernels/gemm/cpu/simd.hpp"
#include "kernels/gemm/weights/weights.hpp"

namespace clsweep::gemm {
namespace {

constexpr std::initializer_list<int> block_sizes{16,  32,  64,  96,   128, 192,
                                                 256, 384, 512, 1024, 2048};
constexpr std::int64_t row_padding = 16;  // keeps packed rows of A out of each other's cache sets

bool decodes_b(const Gemm& problem) { return problem.has_blocks() && !problem.a_is_weights; }
bool converts_a(const Gemm& problem) { return size_of(problem.type) < 4 || problem.a_is_weights; }
// Stretches and parts of K are multiples of this.
std::int64_t depth_unit(const Gemm& problem) { return problem.has_blocks() ? 32 : 16; }

Offer cpu_offer(const Gemm& problem, const Device& device, Operands operands) {
  const std::int64_t bytes = size_of(sum_type(problem.type));
  const bool strided = operands == Operands::strided;
  Offer offer;
  Space& space = offer.space;
  const auto rows = space.parameter("ROWS", {1, 2, 4, 5, 6, 8, 12, 14, 16});
  const auto vectors = space.parameter("VECTORS", {1, 2, 3, 4, 5, 6});
  const auto width = space.parameter("WIDTH", {4, 8, 16});
  const auto pack_a = space.parameter("PACK_A", strided ? std::vector{0, 1} : std::vector{1});
  const auto prefetch = space.parameter("PREFETCH", strided ? std::vector{0, 1} : std::vector{0});
  const auto block_m = space.launch_parameter("BLOCK_M", block_sizes);
  const auto block_n = space.launch_parameter("BLOCK_N", block_sizes);
  const auto block_k = space.launch_parameter("BLOCK_K", block_sizes);

  const auto columns = vectors * width;
  const auto block_rows = ceil_div(block_m, rows) * rows;
  const auto depth = ceil_div(block_k, depth_unit(problem)) * depth_unit(problem);
  const auto elements = depth * columns + pack_a * block_rows * (depth + row_padding) +
                        block_rows * ceil_div(block_n, columns) * columns;
  space.require("the panel, A's block and the held sums fit local memory",
                elements * bytes + 1024 <= device.local_memory_bytes);
  space.require("A is packed if it must be converted",
                pack_a == 1 || (converts_a(problem) ? 0 : 1));
  if (problem.constant == Constant::b)
    space.require("a vector lies within a prepared panel",
                  width <= rows_side_by_side(problem.type, device));

  prefer_to_fit_registers(space, (rows + 1) * vectors, width, problem.type, device);
  space.prefer("there are enough sums to hide latency",
               rows * vectors >= std::min<std::int64_t>(8, problem.m) || (problem.n < 32 ? 1 : 0) ||
                   (vectors == 1 && (decodes_b(problem) ? 1 : 0)));
  space.prefer("vectors are at least half the native width",
               2 * width >= native_width(problem.type, device) || (problem.n <= 8 ? 1 : 0));
  prefer_filled_tiles(space, rows, problem.m, 2);
  prefer_filled_tiles(space, columns, problem.n, 4);
  prefer_filled_tiles(space, block_m, problem.m, 16);
  prefer_filled_tiles(space, block_n, problem.n, 16);
  prefer_filled_tiles(space, block_k, problem.k, 16);
  const auto split = add_split_k(space, problem, device, block_m * 4, block_n * 4, 256);

  offer.estimate = [=, cost = CpuCost(problem, device, operands)](const Point& p) {
    return cost.time_us({.rows = rows(p),
                         .vectors = vectors(p),
                         .width = width(p),
                         .packs_a = pack_a(p) != 0,
                         .prefetches = prefetch(p) != 0,
                         .block_m = even_block(problem.m, block_m(p), rows(p)),
                         .block_n = even_block(problem.n, block_n(p), columns(p)),
                         .block_k = even_block(problem.k, block_k(p), depth_unit(problem)),
                         .split = split(p)});
  };
  return offer;
}

// Each starts with the largest equal blocks that fit.
std::vector<Point> cpu_menu(const Space& space, const Gemm& problem, const Device& device,
                            Operands operands) {
  const int width = width_for(problem.n, problem.type, device);
  const bool needs_copy = operands == Operands::windows || converts_a(problem);
  const auto block_for = [](std::int64_t size, std::int64_t limit) {
    return largest_within(block_sizes, std::min(2 * size - 1, limit));
  };
  // A build takes a CPU a second or two, so these are few: rows, and vectors.
  std::vector<std::pair<int, int>> strips{{6, 4}, {8, 3}, {8, 1}, {2, 4}};
  if (device.vector_bytes == 32) strips = {{4, 3}, {6, 2}, {8, 1}, {2, 4}};
  if (problem.n <= std::int64_t{4} * width && problem.n > width && device.vector_bytes != 32)
    strips.emplace_back(6, 2);
  if (decodes_b(problem)) strips = {strips.front(), {8, 1}, {4, 1}, {1, 1}};
  strips.emplace_back(2, 1);
  // Only a large or constant B comes from memory, and many rows of A make its wait negligible.
  const bool prefetches = operands == Operands::strided &&
                          !supply_of(rates_of(device), problem).is_cache && problem.m <= 256;
  std::vector<Point> menu;
  for (const auto& [rows, vectors] : strips) {
    // Turning A round pays only if several panels use it.
    const bool packs_a =
        needs_copy || (problem.a_transposed && problem.n > std::int64_t{vectors} * width);
    Point& point = menu.emplace_back();
    for (int limit = 256; limit >= 16 && (point.empty() || !space.can_run(point)); limit /= 2) {
      point = {rows,
               vectors,
               width,
               /*PACK_A*/ packs_a ? 1 : 0,
               /*PREFETCH*/ prefetches ? 1 : 0,
               block_for(problem.m, limit),
               block_for(problem.n, limit),
               block_for(problem.k, limit),
               /*SPLIT_K*/ 1};
    }
  }
  return menu;
}

Files packing_files(const Planner& planner) {
  if (planner.operands() == Operands::windows)
    return {"gemm/cpu/vectors.cl", "gemm/cpu/prefetch.cl", "gemm/cpu/gathered_panels.cl"};
  return {"gemm/cpu/vectors.cl", "gemm/cpu/prefetch.cl", "gemm/cpu/blocks_of_a.cl",
          decodes_b(planner.problem()) ? "gemm/cpu/decoded_panels.cl" : "gemm/cpu/panels.cl"};
}

class Cpu final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] bool works_in_vectors() const override { return true; }
  [[nodiscard]] Files files() const override {
    return {"gemm/cpu/vector_epilogue.cl", "gemm/cpu/vector_output.cl", "gemm/cpu/strips.cl",
            "gemm/cpu/lookahead.cl", "gemm/cpu/cpu.cl"};
  }
  [[nodiscard]] PreparedAs best_copy(Constant operand) const override {
    return operand == Constant::b ? PreparedAs::panels : PreparedAs::k_major;
  }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands operands) const override {
    if (const auto declined = objection_to_simd(device)) return *declined;
    Offer offer = cpu_offer(problem, device, operands);
    offer.gain_worth_a_program = 0.03;
    offer.menu = cpu_menu(offer.space, problem, device, operands);
    return offer;
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    const Gemm& product = planner.problem();
    const std::int64_t columns = std::int64_t{config.at("VECTORS")} * config.at("WIDTH");
    const auto block_m = even_block(product.m, config.at("BLOCK_M"), config.at("ROWS"));
    const auto block_n = even_block(product.n, config.at("BLOCK_N"), columns);
    const bool has_panel = !decodes_b(product) || config.at("VECTORS") > 1;
    // One strip that copies nothing reads the weights best in the order of memory.
    const bool streams = !has_panel && config.at("PACK_A") == 0 && product.m <= config.at("ROWS");
    const auto block_k =
        streams ? product.k : even_block(product.k, config.at("BLOCK_K"), depth_unit(product));
    const auto a_pitch = streams ? 0 : block_k + row_padding;
    const auto room = [&](std::int64_t elements) {
      return LocalMemory{
          std::max<std::int64_t>(elements * size_of(sum_type(planner.problem().type)), 128)};
    };
    planner.ignore_alignment();
    planner.split_k(config.at("SPLIT_K"), depth_unit(product));
    if (decodes_b(product)) planner.define("ROW_LANES", config.at("WIDTH"));
    planner.define(config, {"ROWS", "VECTORS", "WIDTH", "PACK_A", "PREFETCH"});
    return {.name = "cpu",
            .groups = planner.tiles(block_m, block_n),
            .group_size = 1,
            .arguments = {static_cast<int>(block_m), static_cast<int>(block_n),
                          static_cast<int>(block_k), static_cast<int>(a_pitch),
                          room(has_panel ? block_k * columns : 0),
                          room(config.at("PACK_A") * block_m * a_pitch),
                          room(product.k > block_k ? block_m * block_n : 0)},
            .variant = packing_files(planner)};
  }
};

}  // namespace

const Core& cpu_core() {
  static const Cpu core;
  return core;
}

}  // namespace clsweep::gemm
