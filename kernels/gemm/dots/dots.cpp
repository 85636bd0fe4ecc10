#include "kernels/gemm/dots/dots.hpp"

#include "kernels/gemm/cpu/simd.hpp"

namespace clsweep::gemm {
namespace {

constexpr std::initializer_list<int> dot_block_sizes{8, 16, 32, 64, 128, 256};
constexpr std::initializer_list<int> dot_block_depths{256, 512, 1024, 2048, 4096, 16384};

// A config, with its blocks as they are launched.
struct DotBlocking {
  bool streams_a;
  std::int64_t streamed, kept, width;
  std::int64_t block_m, block_n, block_k;

  // The blocks are given as limits.
  [[nodiscard]] DotBlocking evened(const Gemm& problem) const {
    DotBlocking even = *this;
    even.block_m = even_block(problem.m, block_m, streams_a ? streamed : kept);
    even.block_n = even_block(problem.n, block_n, streams_a ? kept : streamed);
    even.block_k = even_block(problem.k, block_k, 16);
    return even;
  }
};

// Of one pass over a few streamed rows, all along K. On average it takes `kept` of the other rows.
double pass_cycles(const Gemm& problem, const ProductCost& cost, const DotBlocking& blocking,
                   std::int64_t depth, double kept) {
  constexpr double cycles_for_a_stretch = 40;
  constexpr double cycles_to_add_lanes = 3;
  constexpr double cycles_for_a_rest = 20;
  const double streamed = real(blocking.streamed);
  const double stretch_bytes = real(std::min(blocking.block_k, depth)) * cost.element_bytes();
  // Loads that straddle two lines count twice.
  const double lines = problem.k % blocking.width == 0 ? 1 : 1.6;
  const double far_loads = kept + (streamed * stretch_bytes > first_cache_bytes ? streamed : 0);
  const double widening = size_of(problem.type) < 4 ? (streamed + kept) / 2 : 0;
  const double registers = registers_for(blocking.width, problem.type, cost.rates());
  const double step = overlapped(registers * (streamed * kept / 2 + widening),
                                 registers * lines * 2 * far_loads, 4);
  const double rest = depth % blocking.width == 0 ? 0
                      : depth < blocking.width    ? cycles_for_a_rest * (streamed + kept)
                                                  : cycles_for_a_rest;
  return real(ceil_div(depth, blocking.width)) * step + rest +
         real(ceil_div(depth, blocking.block_k)) *
             (cycles_for_a_stretch + cycles_to_add_lanes * streamed * real(blocking.kept));
}

double dots_us(const Gemm& problem, const ProductCost& cost, const DotBlocking& blocking,
               std::int64_t split, bool prefetches) {
  const Rates& rates = cost.rates();
  const double down = real(ceil_div(problem.m, blocking.block_m));
  const double across = real(ceil_div(problem.n, blocking.block_n));
  // Of an average block.
  const double height = real(problem.m) / down, width = real(problem.n) / across;
  const double streamed_rows = blocking.streams_a ? height : width;
  const double kept_rows = blocking.streams_a ? width : height;
  const double rounds = std::max(streamed_rows / real(blocking.streamed), 1.0);
  const double passes = std::ceil(kept_rows / real(blocking.kept));
  const std::int64_t depth = ceil_div(problem.k, split);
  const double cycles =
      rounds * passes * pass_cycles(problem, cost, blocking, depth, kept_rows / passes) +
      height * std::ceil(width / real(blocking.width)) *
          (2 + storing_cycles(problem.type, problem.activation));

  // Rows that overflow the second-level cache come again in each round.
  const double row_bytes = real(depth) * cost.element_bytes();
  const double comings = kept_rows * row_bytes > second_cache_bytes ? rounds / 3 : 0.15;
  const double bytes = (streamed_rows * (prefetches ? 0.3 : 0.4) + kept_rows * comings) * row_bytes;
  const double blocks = down * across * real(problem.batch * split);
  const double waiting = bytes * std::min(blocks, rates.units) / cost.supply().bytes_per_us;
  const double work = turns_of_a_core(blocks, 1, rates) * (cycles / rates.cycles_per_us + waiting);
  // The waiting is all that arithmetic and memory fail to overlap.
  return rates.launch_us + std::max(work, total_bytes(problem) / cost.supply().bytes_per_us) +
         (split > 1 ? cost.reduction_us(real(split)) : 0);
}

Offer dots_offer(const Gemm& problem, const Device& device) {
  Offer offer;
  Space& space = offer.space;
  const auto stream_a = space.parameter("STREAM_A", {0, 1});
  const auto streamed = space.parameter("STREAMED", {1, 2, 3, 4, 5, 6, 8});
  const auto kept = space.parameter("KEPT", {1, 2, 3, 4, 5});
  const auto width = space.parameter("WIDTH", {4, 8, 16});
  const auto prefetch = space.parameter("PREFETCH", {0, 1});
  const auto block_m = space.launch_parameter("BLOCK_M", dot_block_sizes);
  const auto block_n = space.launch_parameter("BLOCK_N", dot_block_sizes);
  const auto block_k = space.launch_parameter("BLOCK_K", dot_block_depths);
  const auto split = add_split_k(space, problem, device, block_m * 4, block_n * 4, 256);

  // Blocks are rounded up to whole tiles, and their rows to whole vectors.
  space.require("the block of C fits local memory",
                (block_m + 8) * (block_n + 24) * size_of(sum_type(problem.type)) <=
                    device.local_memory_bytes);
  prefer_to_fit_registers(space, (streamed + 1) * kept, width, problem.type, device);
  space.prefer("the operand with more rows is streamed",
               stream_a == (problem.m > problem.n ? 1 : 0));
  space.prefer("vectors are the native width, or hold a row",
               width == width_for(problem.k, problem.type, device));
  space.prefer("there are enough sums to hide latency",
               streamed * kept >= std::min<std::int64_t>(4 * std::min(problem.m, problem.n), 12) ||
                   (std::max(problem.m, problem.n) < 16 ? 1 : 0));
  prefer_filled_tiles(space, streamed, std::max(problem.m, problem.n), 4);
  prefer_filled_tiles(space, block_m, problem.m, 8);
  prefer_filled_tiles(space, block_n, problem.n, 8);
  prefer_filled_tiles(space, block_k, problem.k, 256);

  offer.estimate = [=, cost = ProductCost(problem, device)](const Point& p) {
    const DotBlocking limits{stream_a(p) != 0, streamed(p), kept(p),   width(p),
                             block_m(p),       block_n(p),  block_k(p)};
    return dots_us(problem, cost, limits.evened(problem), split(p), prefetch(p) != 0);
  };
  return offer;
}

// One program serves any number of kept rows.
Point dots_program(const Gemm& problem, const Device& device) {
  const auto block_for = [&](std::int64_t size) {
    return largest_within(dot_block_sizes, std::min<std::int64_t>(2 * size - 1, 32));
  };
  const bool has_few_registers = device.vector_bytes == 32;
  // 8 rows at most: they may all fall into one set of a first-level cache that has 8 ways.
  return {/*STREAM_A*/ problem.m > problem.n ? 1 : 0,
          /*STREAMED*/ has_few_registers ? 4 : 5,
          /*KEPT*/ 3,
          width_for(problem.k, problem.type, device),
          /*PREFETCH*/ 1,
          block_for(problem.m),
          block_for(problem.n),
          largest_within(dot_block_depths, std::min<std::int64_t>(2 * problem.k - 1, 1024)),
          /*SPLIT_K*/ 1};
}

class Dots final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "dots"; }
  [[nodiscard]] PreparedAs best_copy(Constant /*operand*/) const override {
    return PreparedAs::k_major;
  }
  [[nodiscard]] bool works_in_vectors() const override { return true; }
  [[nodiscard]] Files files() const override {
    return {"gemm/cpu/vectors.cl", "gemm/cpu/vector_epilogue.cl", "gemm/cpu/vector_output.cl",
            "gemm/cpu/prefetch.cl", "gemm/dots/dots.cl"};
  }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands operands) const override {
    if (const auto declined = objection_to_simd(device)) return *declined;
    if (operands != Operands::strided || problem.a_transposed || !problem.b_transposed)
      return Declined("needs both A and B to be contiguous along K");
    if (problem.weights != Weights::none) return Declined("needs A and B of one type");
    Offer offer = dots_offer(problem, device);
    offer.menu = {dots_program(problem, device)};
    return offer;
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    if (!planner.a().k_major || !planner.b().k_major)
      throw Declined("the call's operand does not lie along K");
    const DotBlocking blocking =
        DotBlocking{config.at("STREAM_A") != 0, config.at("STREAMED"), config.at("KEPT"),
                    config.at("WIDTH"),         config.at("BLOCK_M"),  config.at("BLOCK_N"),
                    config.at("BLOCK_K")}
            .evened(planner.problem());
    const std::int64_t pitch = round_up(blocking.block_n, blocking.width);
    planner.ignore_alignment();
    planner.split_k(config.at("SPLIT_K"), 16);
    planner.define(config, {"STREAM_A", "STREAMED", "KEPT", "WIDTH", "PREFETCH"});
    return {.name = "dots",
            .groups = planner.tiles(blocking.block_m, blocking.block_n),
            .group_size = 1,
            .arguments = {
                as_int(blocking.block_m), as_int(blocking.block_n), as_int(blocking.block_k),
                as_int(pitch),
                LocalMemory{blocking.block_m * pitch * size_of(sum_type(planner.problem().type))}}};
  }
};

}  // namespace

const Core& dots_core() {
  static const Dots core;
  return core;
}

}  // namespace clsweep::gemm
