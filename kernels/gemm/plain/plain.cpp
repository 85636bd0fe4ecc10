#include "kernels/gemm/plain/plain.hpp"

#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::gemm {
namespace {

class Plain final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "plain"; }
  [[nodiscard]] bool reads_images() const override { return true; }
  [[nodiscard]] Files files() const override { return {"gemm/plain/plain.cl"}; }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands /*operands*/) const override {
    Space space;
    const auto group_size = space.parameter("GROUP_SIZE", {1, 16, 64, 256});
    space.require("the work-group fits the device", group_size <= device.max_group_size);
    constexpr double instructions_for_a_flop = 4;
    const double us = simple_launch_us(rates_of(device), instructions_for_a_flop * flops(problem),
                                       total_bytes(problem));
    return Offer{
        .space = space,
        .default_config = {{"GROUP_SIZE", largest_within({1, 16, 64}, device.max_group_size)}},
        .estimate = [us](const Point& /*point*/) { return us; },
        .is_last_resort = true};
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    const int group_size = config.at("GROUP_SIZE");
    return {.name = "plain",
            .groups = ceil_div(planner.tiles(1, 4), group_size),
            .group_size = group_size};
  }
};

}  // namespace

const Core& plain_core() {
  static const Plain core;
  return core;
}

}  // namespace clsweep::gemm
