#include "device/quirks.hpp"
#include "kernels/conv/common/pixels.hpp"
#include "kernels/conv/families.hpp"
#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::conv {
namespace {

using gemm::real;

// The work as grouped.cl sees it.
struct Grouping {
  explicit Grouping(const Conv& p)
      : sums_pixels(p.pass == Pass::backward_filter),
        depth((p.pass == Pass::backward_data ? p.k : p.c) / p.groups),
        breadth((p.pass == Pass::backward_data ? p.c : p.k) / p.groups),
        mixed(depth == 1 ? 1 : 4),
        covered(sizes_of(p, p.pass == Pass::backward_data ? Part::image : Part::result)) {}

  bool sums_pixels;
  std::int64_t depth;
  std::int64_t breadth;
  std::int64_t mixed;
  Extent covered;
};

Offer grouped_offer(const Conv& problem, const Device& device) {
  const Grouping work(problem);
  const std::int64_t taps = problem.y.filter * problem.x.filter, width = problem.x.filter;
  Offer offer;
  Space& space = offer.space;
  const auto columns = space.parameter("COLUMNS", {1, 2, 3, 4, 7, 8, 12, 14});
  const auto group_size = space.parameter("GROUP_SIZE", {32, 64, 128, 256});
  const auto teams = space.parameter("TEAMS", {2, 4, 8, 16, 32});
  const auto rounds =
      space.parameter("ROUNDS", work.sums_pixels ? std::vector{1} : std::vector{1, 2, 4});
  space.parameter("FIXED", {0, 1});
  const auto split = space.launch_parameter(
      "SPLIT", work.sums_pixels ? std::vector{1, 2, 4, 8, 16, 32, 64, 128} : std::vector{1});

  const auto local_quads =
      work.sums_pixels ? group_size * width * work.mixed : teams * taps * work.depth;
  space.require("the work-group fits the device", group_size <= device.max_group_size);
  space.require("the taps fit local memory", local_quads * 16 <= device.local_memory_bytes);
  if (problem.pass == Pass::backward_data)
    space.require("a block spans whole strides", columns % problem.x.stride == 0);
  const auto members = group_size / teams;
  const auto blocks = ceil_div(work.covered.x, columns) * work.covered.y * problem.n;
  space.prefer("a row is short enough to compile quickly", columns * width * work.mixed <= 170);
  space.prefer("every member has a block",
               split * rounds == 1 || split * rounds * members <= blocks);
  gemm::prefer_filled_tiles(space, columns, work.covered.x, problem.x.stride);
  gemm::prefer_filled_tiles(space, teams * 4, work.covered.channel, 8);

  const Rates rates = rates_of(device);
  const auto quads = ceil_div(work.covered.channel, teams * 4) * teams;
  const double bytes = total_bytes(problem);
  const double rows = real(problem.y.filter * ceil_div(work.depth, 4));
  const double stride = real(problem.x.stride), row_taps = real(width * work.mixed);
  const double spread = problem.pass == Pass::backward_data ? 1 / stride : stride;
  offer.estimate = [=](const Point& p) {
    // In instructions, with the stalls that go with them.
    constexpr double for_a_product = 12, for_a_load = 15, for_a_tap = 200, for_a_share = 25;
    const double loads = columns.real(p) * (spread + 1) + real(width) + 1;
    const double for_a_row =
        columns.real(p) * row_taps * std::min(spread, 1.0) * for_a_product + loads * for_a_load;
    const double instructions = quads.real(p) * blocks.real(p) * rows * for_a_row;
    const double row_us = 1.5 * for_a_row / rates.cycles_per_us;
    if (!work.sums_pixels) {
      const double taps_loaded = quads.real(p) * real(taps * work.depth) * blocks.real(p) /
                                 members.real(p) / rounds.real(p);
      return simple_launch_us(rates, instructions + taps_loaded * for_a_tap, bytes) +
             rounds.real(p) * rows * row_us;
    }
    const double sharers = members.real(p) * split.real(p);
    const double shares = quads.real(p) * rows * row_taps * sharers;
    return simple_launch_us(rates, instructions + shares * for_a_share, bytes) +
           blocks.real(p) / sharers * turn_us(rates, bytes, row_us) +
           adding_parts_us(rates, bytes, split(p));
  };
  return offer;
}

std::vector<Point> grouped_menu(const Conv& problem, const Device& device) {
  const Grouping work(problem);
  std::vector<Point> menu;
  for (const int size : {128, 32}) {
    const int quads =
        gemm::largest_within({2, 4, 8}, std::min(work.covered.channel, std::int64_t{size}) / 4);
    for (const int length : {8, 7, 4, 3, 2}) {
      // AMD's compiler starts the loads for all of a wide filter's row at once, and spills them.
      if (length > 4 && problem.x.filter > 5 && has_quirk(device, Quirk::schedules_greedily))
        continue;
      // Many taps are worth loading once for more pixels.
      if (size > 32 && length >= 7 && work.depth > 1 && !work.sums_pixels)
        menu.push_back({length, 2 * size, 2 * quads, /*ROUNDS*/ 2, /*FIXED*/ 0, /*SPLIT*/ 1});
      menu.push_back({length, size, quads, /*ROUNDS*/ 1, /*FIXED*/ 0, /*SPLIT*/ 1});
    }
  }
  return menu;
}

class Grouped final : public FamilyOf<Conv> {
 public:
  Grouped() : FamilyOf("grouped") {}

 private:
  [[nodiscard]] Answer offer_for(const Conv& problem, const Device& device) const override {
    constexpr std::int64_t most_channels = 16, longest_side = 13;
    const auto is_few = [&](std::int64_t all) {
      return all / problem.groups % 4 == 0 && all / problem.groups <= most_channels;
    };
    if (problem.layout != ImageLayout::nhwc) return Declined("needs layout=nhwc");
    if (problem.is_depthwise() ? problem.c % 4 != 0 : !is_few(problem.c) || !is_few(problem.k))
      return Declined(
          "needs groups of 4, 8, 12 or 16 channels, or a multiple of 4 that are depthwise");
    if (std::max(problem.y.filter, problem.x.filter) > longest_side)
      return Declined("a side of the filter is above 13");
    Offer offer = grouped_offer(problem, device);
    offer.menu = grouped_menu(problem, device);
    return offer;
  }

  [[nodiscard]] Plan plan_for(const Conv& problem, const Call& call, const Device& device,
                              const Config& config) const override {
    const Grouping work(problem);
    const std::int64_t teams = config.at("TEAMS"), rounds = config.at("ROUNDS");
    // A short filter's rows are unrolled, so that all their loads are under way together.
    const bool is_short = problem.y.filter * problem.x.filter * work.mixed <= 9;
    Launch launch =
        pixels_launch(problem, call, device, config,
                      definition("CHANNELS", 4) + definition("DEPTH", work.depth) +
                          definition("BREADTH", work.breadth) + definition("ROUNDS", rounds) +
                          definition("ROWS_AT_ONCE", is_short ? problem.y.filter : 1),
                      "conv/grouped/grouped.cl");
    launch.kernel = "grouped";
    launch.groups = ceil_div(work.covered.channel, 4 * teams);
    if (work.sums_pixels) {
      launch.groups *= problem.y.filter * ceil_div(work.depth, 4);
      return with_parts_added(launch, problem, device, config.at("SPLIT"));
    }
    const std::int64_t blocks =
        problem.n * work.covered.y * ceil_div(work.covered.x, config.at("COLUMNS"));
    launch.groups *= ceil_div(blocks, rounds * launch.group_size / teams);
    return {{launch}};
  }
};

}  // namespace

std::shared_ptr<const Family> grouped_family() { return std::make_shared<Grouped>(); }

}  // namespace clsweep::conv
