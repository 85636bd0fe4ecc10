#include "kernels/gemm/plain/plain.hpp"

#include "kernels/gemm/common/planner.hpp"
#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::gemm {
namespace {

class Plain final : public Family {
 public:
  Plain() : Family("plain", with_common_files({"gemm/plain/plain.cl"})) {}

  [[nodiscard]] std::variant<Offer, Declined> offer(const Problem& /*problem*/,
                                                    const Device& device) const override {
    Space space;
    const auto group_size = space.parameter("GROUP_SIZE", {1, 16, 64, 256});
    space.require("the work-group fits the device", group_size <= device.max_group_size);
    return Offer{space,
                 {{"GROUP_SIZE", largest_within({1, 16, 64}, device.max_group_size)}},
                 Promise::last_resort};
  }

 private:
  [[nodiscard]] Plan make_plan(const Problem& problem, const Call& call, const Device& device,
                               const Config& config) const override {
    Planner planner(problem, call, device);
    const int group_size = config.at("GROUP_SIZE");
    return planner.finish(source(), {.name = "plain",
                                     .groups = ceil_div(planner.tiles(1, 4), group_size),
                                     .group_size = group_size});
  }
};

}  // namespace

std::shared_ptr<const Family> plain_family() { return std::make_shared<Plain>(); }

}  // namespace clsweep::gemm
