#include "kernels/conv/common/layer.hpp"
#include "kernels/conv/families.hpp"
#include "kernels/gemm/cpu/simd.hpp"

namespace clsweep::conv {
namespace {

using gemm::largest_within;

constexpr std::int64_t max_plane_taps = 49;
constexpr std::int64_t max_unrolled_taps = 100;
constexpr std::initializer_list<int> row_values{1, 2, 4, 7, 8};
constexpr std::initializer_list<int> share_values{1, 2, 4, 8, 16, 32, 64, 128, 256, 1024};

Files planes_files() {
  Files all = with_layer_files("gemm/cpu/vectors.cl");
  all.emplace_back("conv/planes/planes.cl");
  return all;
}

// A filter that moves straight through the pixels may see them as one long row.
Conv flattened(Conv problem) {
  if (is_straight(problem.y) && is_straight(problem.x)) {
    problem.x.image *= problem.y.image;
    problem.y.image = 1;
  }
  return problem;
}

// What the work-items share out.
std::int64_t planes_of(const Conv& problem) {
  return problem.pass == Pass::backward_filter ? problem.c : problem.n * problem.c;
}

class Planes final : public FamilyOf<Conv> {
 public:
  Planes() : FamilyOf("depthwise-cpu") {}

 private:
  [[nodiscard]] Answer offer_for(const Conv& given, const Device& device) const override {
    if (const auto declined = gemm::objection_to_simd(device)) return *declined;
    if (!given.is_depthwise()) return Declined("needs groups = c = k");
    if (given.layout != ImageLayout::nchw) return Declined("needs layout=nchw");
    const std::int64_t taps = given.y.filter * given.x.filter;
    if (taps > max_plane_taps) return Declined("the filter has more than 49 taps");
    const bool backward_data = given.pass == Pass::backward_data;
    if (backward_data && given.y.stride * given.x.stride > 1)
      return Declined("backward-data needs a stride of 1");

    const Extent sizes = sizes_of(flattened(given), backward_data ? Part::image : Part::result);
    Space space;
    const auto rows = space.parameter("ROWS", row_values);
    const auto width = space.parameter("WIDTH", {4, 8, 16});
    const auto share = space.launch_parameter("SHARE", share_values);
    space.parameter("FIXED", {0, 1});
    space.prefer("a block is small enough to compile quickly", rows * taps <= max_unrolled_taps);
    space.prefer("every core has planes",
                 share == 1 || share * device.compute_units <= planes_of(given));
    gemm::prefer_filled_tiles(space, rows, sizes.y, 1);
    gemm::prefer_filled_tiles(space, width, sizes.x, 4);

    const Config config{
        {"ROWS", largest_within(row_values, std::min(sizes.y, max_unrolled_taps / taps))},
        {"WIDTH", gemm::width_for(sizes.x, given.type, device)},
        {"SHARE", largest_within(share_values, planes_of(given) / (4 * device.compute_units))},
        {"FIXED", 0}};
    // A multiply-add and a load for each vector. Beyond a stride of 2, elements are gathered.
    const Rates rates = rates_of(device);
    const double at_once = given.x.stride > 2 ? 0.25 : config.at("WIDTH") / 2.0;
    const double us = simple_launch_us(rates, flops(given) / at_once, total_bytes(given));
    return Offer{std::move(space), config, [us](const Point& /*point*/) { return us; }};
  }

  [[nodiscard]] Plan plan_for(const Conv& problem, const Call& /*call*/, const Device& /*device*/,
                              const Config& config) const override {
    const std::string definitions =
        definition("R", problem.y.filter) + definition("S", problem.x.filter) +
        definition("ROWS", config.at("ROWS")) + definition("WIDTH", config.at("WIDTH"));
    Launch launch =
        layer_launch(flattened(problem), config.at("FIXED") != 0 ? Fixed::all : Fixed::window,
                     definitions, planes_files());
    launch.kernel = "planes";
    launch.groups = ceil_div(planes_of(problem), config.at("SHARE"));
    launch.arguments.emplace_back(config.at("SHARE"));
    return {{launch}};
  }
};

}  // namespace

std::shared_ptr<const Family> planes_family() { return std::make_shared<Planes>(); }

}  // namespace clsweep::conv
