#include "kernels/conv/direct/direct.hpp"

#include "kernels/gemm/cpu/simd.hpp"
#include "kernels/launches.hpp"

namespace clsweep::conv {
namespace {

using gemm::real;

constexpr std::initializer_list<int> direct_block_sizes{16,  32,  64,   128,  192, 256,
                                                        384, 512, 1024, 2048, 4096};

// The sizes of one group of one image, and of its copies. See copies.cl.
struct Copies {
  explicit Copies(const Conv& p)
      : filters(p.k / p.groups),
        results(p.y.result() * p.x.result()),
        taps(terms_of(p)),
        phases(std::min(p.y.stride, p.y.reach())),
        count(p.c / p.groups * phases * p.x.filter),
        overhang((p.y.reach() - 1) / p.y.stride * p.x.result()) {}

  // An odd number of cache lines, with room for a vector that runs over.
  [[nodiscard]] std::int64_t pitch(std::int64_t block_n) const {
    return round_up(block_n + overhang, 32) + 16;
  }
  [[nodiscard]] double bytes(std::int64_t block_n) const {
    return 4 * real(count) * real(pitch(block_n));
  }

  std::int64_t filters, results, taps, phases, count;
  std::int64_t overhang;  // how much further on the filter's last row starts than its first
};

// A config, with its blocks as they are launched.
struct DirectBlocking {
  std::int64_t rows, vectors, width, block_m, block_n;

  // The blocks are given as limits.
  [[nodiscard]] DirectBlocking evened(const Copies& copies) const {
    return {rows, vectors, width, gemm::even_block(copies.filters, block_m, rows),
            gemm::even_block(copies.results, block_n, vectors * width)};
  }
};

double direct_us(const Conv& problem, const DirectBlocking& blocking, const Rates& rates) {
  constexpr double cycles_for_a_strip = 30;
  constexpr double cycles_for_a_block = 300;
  const Copies copies(problem);
  const double width = real(blocking.width), vectors = real(blocking.vectors);
  const double registers = gemm::registers_for(blocking.width, problem.type, rates);
  const double bytes = copies.bytes(blocking.block_n);
  // A tap's vectors straddle cache lines.
  const double far = bytes > gemm::second_cache_bytes  ? 1.4
                     : bytes > gemm::first_cache_bytes ? 1.12
                                                       : 1.04;
  const double step = far * gemm::step_cycles(real(blocking.rows), vectors * registers, false) +
                      (size_of(problem.type) < 4 ? real(blocking.rows) : 0) +
                      std::max(real(blocking.rows) - 8, 0.0);
  const double columns = real(std::min(blocking.block_n, round_up(copies.results, blocking.width)));
  const double sums = real(blocking.block_m) * columns / width;
  const double strips = sums / real(blocking.rows) / vectors;

  const std::int64_t stride = problem.x.stride;
  const double copying =
      stride == 1 || stride == 2 || stride == 4 ? 3 + 2 * real(stride) : 3 * width;
  const double copied_vectors = (columns + real(copies.overhang)) / real(problem.x.result()) *
                                real(ceil_div(problem.x.result(), blocking.width));
  const double cycles = cycles_for_a_block + real(copies.taps) * (2 + strips * step) +
                        strips * cycles_for_a_strip +
                        real(copies.count) * copied_vectors * copying +
                        sums * gemm::storing_cycles(problem.type, problem.activation);

  const double across = real(ceil_div(copies.filters, blocking.block_m)) *
                        real(ceil_div(copies.results, blocking.block_n));
  const double filled = real(round_up(copies.filters, blocking.rows)) *
                        real(ceil_div(copies.results, blocking.width)) / (across * sums);
  const double turns =
      gemm::turns_of_a_core(across * real(problem.n * problem.groups), filled, rates);
  return rates.launch_us +
         overlapped(turns * cycles / rates.cycles_per_us,
                    total_bytes(problem) / supply_of(rates, problem).bytes_per_us);
}

Offer direct_offer(const Conv& problem, const Device& device) {
  const Copies copies(problem);
  Offer offer;
  Space& space = offer.space;
  const auto rows = space.parameter("ROWS", {1, 2, 3, 4, 6, 8, 12});
  const auto vectors = space.parameter("VECTORS", {1, 2, 3, 4, 6});
  const auto width = space.parameter("WIDTH", {4, 8, 16});
  const auto block_m = space.launch_parameter("BLOCK_M", direct_block_sizes);
  const auto block_n = space.launch_parameter("BLOCK_N", direct_block_sizes);
  const auto blocking_at = [=](const Point& p) {
    return DirectBlocking{rows(p), vectors(p), width(p), block_m(p), block_n(p)}.evened(copies);
  };

  space.require(
      "the copies of the image fit local memory",
      Formula([=, room = real(device.local_memory_bytes - 4 * copies.taps - 1024)](const Point& p) {
        return copies.bytes(blocking_at(p).block_n) <= room ? 1 : 0;
      }));
  gemm::prefer_to_fit_registers(space, (rows + 1) * vectors, width, problem.type, device);
  space.prefer("there are enough sums to hide latency",
               rows * vectors >= std::min<std::int64_t>(8, 4 * copies.filters) ||
                   (copies.results < 64 ? 1 : 0));
  space.prefer("vectors are the native width, or hold all results",
               width == gemm::width_for(copies.results, problem.type, device));
  gemm::prefer_filled_tiles(space, rows, copies.filters, 2);
  gemm::prefer_filled_tiles(space, block_m, copies.filters, 16);
  gemm::prefer_filled_tiles(space, block_n, copies.results, 16);
  offer.estimate = [=, rates = rates_of(device)](const Point& p) {
    return direct_us(problem, blocking_at(p), rates);
  };

  using Strips = std::vector<std::pair<int, int>>;
  for (const auto& [strip_rows, strip_vectors] : device.vector_bytes == 32
                                                     ? Strips{{6, 2}, {4, 3}, {2, 4}}
                                                     : Strips{{6, 4}, {4, 4}, {2, 4}}) {
    offer.menu.push_back(
        {strip_rows, strip_vectors, gemm::width_for(copies.results, problem.type, device),
         gemm::largest_within(direct_block_sizes, 2 * copies.filters - 1), /*BLOCK_N*/ 16});
  }
  offer.gain_worth_a_program = 0.03;
  return offer;
}

class Direct final : public FamilyOf<Conv> {
 public:
  Direct() : FamilyOf("direct-cpu") {}

 private:
  [[nodiscard]] Answer offer_for(const Conv& problem, const Device& device) const override {
    if (const auto declined = gemm::objection_to_simd(device)) return *declined;
    if (problem.pass != Pass::forward || problem.layout != ImageLayout::nchw)
      return Declined("needs pass=fwd and layout=nchw");
    return direct_offer(problem, device);
  }

  [[nodiscard]] Plan plan_for(const Conv& problem, const Call& /*call*/, const Device& /*device*/,
                              const Config& config) const override {
    const Conv& p = problem;
    const Copies copies(p);
    const DirectBlocking blocking =
        DirectBlocking{config.at("ROWS"), config.at("VECTORS"), config.at("WIDTH"),
                       config.at("BLOCK_M"), config.at("BLOCK_N")}
            .evened(copies);
    const std::string text =
        type_definitions(p.type, p.type, p.activation) + definition("PARTIAL", 0) +
        definition("BIAS", static_cast<int>(p.bias ? Bias::per_row : Bias::none)) +
        definition("ROWS", blocking.rows) + definition("VECTORS", blocking.vectors) +
        definition("WIDTH", blocking.width) + definition("R", p.y.filter) +
        definition("S", p.x.filter) + definition("STRIDE_Y", p.y.stride) +
        definition("STRIDE_X", p.x.stride) + definition("DILATION_Y", p.y.dilation) +
        definition("DILATION_X", p.x.dilation) + definition("PHASES", copies.phases) +
        program_from({"gemm/common/epilogue.cl", "gemm/common/strided.cl", "gemm/cpu/vectors.cl",
                      "gemm/cpu/vector_epilogue.cl", "gemm/cpu/vector_output.cl",
                      "gemm/cpu/strips.cl", "conv/direct/copies.cl", "conv/direct/direct.cl"});
    KernelArguments arguments = scalars_for(p.activation);
    for (const Role role : {Role::a, Role::b, Role::c}) append(arguments, pointer_to(role));
    append(arguments, pointer_to_bias(p.bias));
    const std::int64_t pitch = copies.pitch(blocking.block_n);
    for (const std::int64_t size :
         {p.n, p.groups, p.c / p.groups, copies.filters, p.y.image, p.x.image, p.y.pad_before,
          p.x.pad_before, p.x.result(), copies.results, blocking.block_m, blocking.block_n, pitch})
      arguments.emplace_back(as_int(size));
    append(arguments, {LocalMemory{4 * copies.count * pitch}, LocalMemory{4 * copies.taps}});
    return {{{.program = {text},
              .kernel = "direct",
              .groups = p.n * p.groups * ceil_div(copies.filters, blocking.block_m) *
                        ceil_div(copies.results, blocking.block_n),
              .arguments = arguments}}};
  }
};

}  // namespace

std::shared_ptr<const Family> direct_family() { return std::make_shared<Direct>(); }

}  // namespace clsweep::conv
