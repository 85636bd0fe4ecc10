#include "kernels/conv/common/pixels.hpp"
#include "kernels/conv/families.hpp"
#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::conv {
namespace {

using gemm::largest_within;
using gemm::real;

constexpr std::int64_t max_taps = 81;
constexpr std::initializer_list<int> split_values{1, 2, 4, 8, 16, 32, 64, 128};

// With NCHW, a filter that moves straight through the pixels may see them as any rectangle.
Conv reshaped(Conv problem) {
  const std::int64_t pixels = problem.y.image * problem.x.image;
  if (problem.layout == ImageLayout::nchw && is_straight(problem.y) && is_straight(problem.x) &&
      pixels % 32 == 0) {
    problem.x.image = 32;
    problem.y.image = pixels / 32;
  }
  return problem;
}

// The tensor whose pixels the blocks cover.
Extent covered(const Conv& problem) {
  return sizes_of(problem, problem.pass == Pass::backward_data ? Part::image : Part::result);
}

// What one block takes on a GPU.
struct Block {
  Block(const Conv& problem, double rows, double columns, double channels) {
    const bool back = problem.pass == Pass::backward_data;
    const auto reach = [&](const Direction& along, double length) {
      const double span = real((along.filter - 1) * along.dilation + 1), step = real(along.stride);
      return std::min(length * real(along.filter),
                      back ? (length + span - 1) / step : (length - 1) * step + span);
    };
    const double pixels = rows * columns,
                 loads = reach(problem.y, rows) * reach(problem.x, columns);
    const double taps = real(problem.y.filter * problem.x.filter) * channels;
    const double products = pixels * taps / real(back ? problem.y.stride * problem.x.stride : 1);
    // In NCHW, neighbouring lanes are a block's width apart.
    const double access = 1 + (problem.layout == ImageLayout::nhwc ? channels : 6 * columns);
    instructions = problem.pass == Pass::backward_filter
                       ? 8 * products + (loads + pixels) * access
                       : 4 * (products + taps) + (loads + 4 * pixels) * access;
    const double registers = taps + channels * (pixels + loads / 2);
    crowding = 1 + std::pow(registers / 128, 2);
  }

  double instructions;  // with the stalls that go with them
  double crowding;      // how much slower they run, since fewer work-items fit a unit
};

Offer depthwise_offer(const Conv& problem, const Device& device) {
  const bool nhwc = problem.layout == ImageLayout::nhwc;
  const bool sums_pixels = problem.pass == Pass::backward_filter;
  const std::int64_t taps = problem.y.filter * problem.x.filter;
  Offer offer{.gain_worth_a_program = 0.01};
  Space& space = offer.space;
  const auto rows = space.parameter("ROWS", {1, 2, 3, 4, 7, 8, 14, 16});
  const auto columns = space.parameter("COLUMNS", {1, 2, 3, 4, 7, 8});
  const auto channels = space.parameter("CHANNELS", nhwc ? std::vector{1, 4} : std::vector{1});
  const auto group_size = space.parameter("GROUP_SIZE", {1, 32, 64, 128, 256, 512});
  const auto teams =
      space.parameter("TEAMS", sums_pixels && nhwc ? std::vector{1, 4, 8, 16, 32} : std::vector{1});
  const auto split =
      space.launch_parameter("SPLIT", sums_pixels ? std::vector(split_values) : std::vector{1});
  space.parameter("FIXED", {0, 1});

  space.require("the work-group fits the device",
                group_size <= device.max_group_size && teams <= group_size);
  space.require("quads divide the channels", problem.c % channels == 0);
  if (problem.pass == Pass::backward_data) {
    space.require("a block spans whole strides",
                  rows % problem.y.stride == 0 && columns % problem.x.stride == 0);
  }
  if (sums_pixels) {
    space.require("the teams' shares fit local memory",
                  group_size * channels * taps * 4 <= device.local_memory_bytes);
  }
  const Extent sizes = covered(problem);
  const auto blocks = ceil_div(sizes.y, rows) * ceil_div(sizes.x, columns) * problem.n;
  space.prefer("a block's sums fit the registers", rows * columns * channels <= 64);
  space.prefer("a block is small enough to compile quickly",
               rows * columns * channels * taps <= (device.type == DeviceType::cpu ? 300 : 900));
  space.prefer("a GPU's work-group fills its lanes",
               group_size >= (device.type == DeviceType::cpu ? 1 : 32));
  space.prefer("every member has a block", split == 1 || split * group_size / teams <= blocks);
  gemm::prefer_filled_tiles(space, rows, sizes.y, problem.y.stride);
  gemm::prefer_filled_tiles(space, columns, sizes.x, problem.x.stride);

  const Rates rates = rates_of(device);
  const double bytes = total_bytes(problem);
  offer.estimate = [=](const Point& p) {
    constexpr double instructions_for_a_share = 30, cycles_for_an_instruction = 4;
    // A CPU's configs differ in ways that the model does not know.
    if (rates.is_cpu) return simple_launch_us(rates, 1.5 * flops(problem), bytes);
    const Block block(problem, rows.real(p), columns.real(p), channels.real(p));
    const double items = real(problem.c) / channels.real(p) * block.crowding;
    const double block_us = cycles_for_an_instruction * block.instructions / rates.cycles_per_us;
    if (!sums_pixels)
      return simple_launch_us(rates, items * blocks.real(p) * block.instructions, bytes) + block_us;
    const double sharers = group_size.real(p) / teams.real(p) * split.real(p);
    const double turns = std::ceil(blocks.real(p) / sharers);
    const double instructions = items * sharers * turns * block.instructions +
                                real(problem.c * taps) * sharers * instructions_for_a_share;
    return overlapped(simple_launch_us(rates, instructions, bytes),
                      turns * turn_us(rates, bytes, block_us)) +
           adding_parts_us(rates, bytes, split(p));
  };
  return offer;
}

// From the largest block down.
std::vector<Point> depthwise_menu(const Conv& problem, const Device& device) {
  const bool on_cpu = device.type == DeviceType::cpu;
  const bool nhwc = problem.layout == ImageLayout::nhwc;
  const std::int64_t taps = problem.y.filter * problem.x.filter;
  const int channels = nhwc && problem.c % 4 == 0 ? 4 : 1;
  std::int64_t room = device.max_group_size;
  int teams = 1;
  if (problem.pass == Pass::backward_filter) {
    room = on_cpu ? 1 : std::min(room, device.local_memory_bytes / (taps * channels * 4));
    if (nhwc && room >= 32) teams = 8;
  }
  std::vector<std::pair<int, int>> blocks{{4, 1}, {2, 1}, {1, 1}};
  if (problem.pass != Pass::backward_filter)
    blocks.insert(blocks.begin(), {{8, 1}, {7, 1}, {4, 2}});
  if (on_cpu) {
    blocks = {
        {largest_within({1, 2, 4, 8}, std::min(covered(problem).y + 1, 200 / (taps * channels))),
         !nhwc && taps <= 9 ? 4 : 1}};
  }
  std::vector<Point> menu;
  for (auto [rows, columns] : blocks) {
    if (problem.pass == Pass::backward_data) {
      if (rows % problem.y.stride != 0) rows = static_cast<int>(problem.y.stride);
      if (columns % problem.x.stride != 0) columns = static_cast<int>(problem.x.stride);
    }
    menu.push_back({rows, columns, channels, largest_within({1, 32, 64, 128}, room), teams,
                    /*SPLIT*/ 1, /*FIXED*/ 0});
  }
  return menu;
}

class Depthwise final : public FamilyOf<Conv> {
 public:
  Depthwise() : FamilyOf("depthwise") {}

 private:
  [[nodiscard]] Answer offer_for(const Conv& given, const Device& device) const override {
    if (!given.is_depthwise()) return Declined("needs groups = c = k");
    if (given.y.filter * given.x.filter > max_taps)
      return Declined("the filter has more than 81 taps");
    const Conv problem = reshaped(given);
    Offer offer = depthwise_offer(problem, device);
    offer.menu = depthwise_menu(problem, device);
    if (offer.space.objection(offer.space.config_of(offer.menu.back())))
      return Declined("no block spans whole strides");
    return offer;
  }

  [[nodiscard]] Plan plan_for(const Conv& given, const Call& call, const Device& device,
                              const Config& config) const override {
    const Conv problem = reshaped(given);
    Launch launch = pixels_launch(
        problem, call, device, config,
        definition("ROWS", config.at("ROWS")) + definition("CHANNELS", config.at("CHANNELS")),
        "conv/depthwise/depthwise.cl");
    launch.kernel = "depthwise";
    const std::int64_t channels = problem.c / config.at("CHANNELS");
    if (problem.pass != Pass::backward_filter) {
      const Extent sizes = covered(problem);
      const auto blocks =
          ceil_div(sizes.y, config.at("ROWS")) * ceil_div(sizes.x, config.at("COLUMNS"));
      launch.groups = ceil_div(problem.n * channels * blocks, launch.group_size);
      return {{launch}};
    }

    launch.groups = ceil_div(channels, config.at("TEAMS"));
    return with_parts_added(launch, problem, device, config.at("SPLIT"));
  }
};

}  // namespace

std::shared_ptr<const Family> depthwise_family() { return std::make_shared<Depthwise>(); }

}  // namespace clsweep::conv
