#include "kernels/gemm/subgroup/subgroup.hpp"

#include "kernels/gemm/common/planner.hpp"
#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::gemm {
namespace {

class Subgroup final : public Family {
 public:
  Subgroup() : Family("subgroup", with_common_files({"gemm/subgroup/subgroup.cl"})) {}

  [[nodiscard]] bool portable() const override { return false; }

  [[nodiscard]] std::variant<Offer, Declined> offer(const Problem& problem,
                                                    const Device& device) const override {
    if (!device.has("cl_intel_subgroups")) return Declined("the device lacks cl_intel_subgroups");
    std::vector<int> sizes;
    for (const int size : {8, 16, 32}) {
      if (std::ranges::count(device.subgroup_sizes, size) > 0) sizes.push_back(size);
    }
    if (sizes.empty()) return Declined("the device cannot fix a subgroup's size at 8, 16 or 32");

    const Problem product = as_row_major(problem);
    Space space;
    const auto lanes = space.parameter("LANES", sizes);
    const auto group_m = space.parameter("GROUP_M", {1, 2, 4, 8});
    const auto item_m = space.parameter("ITEM_M", {1, 2, 4, 8, 16});
    const auto item_n = space.parameter("ITEM_N", {4, 8});
    const auto pack = space.parameter("PACK", {0, 1});
    space.require("the work-group fits the device", group_m * lanes <= device.max_group_size);
    space.prefer("the sums fit the registers", item_m * item_n <= 64);
    space.prefer("B is copied only to transpose it", pack <= (product.b_transposed ? 1 : 0));
    prefer_filled_tiles(space, group_m * item_m, product.m, 1);
    prefer_filled_tiles(space, lanes * item_n, product.n, std::int64_t{4} * sizes.front());
    add_split_k(space, product, device, group_m * item_m, lanes * item_n, lanes);
    add_band(space, product, group_m * item_m);
    const Config config{{"LANES", sizes.front()},
                        {"GROUP_M", largest_within({1, 2, 4}, product.m / 8)},
                        {"ITEM_M", largest_within({1, 2, 4, 8}, product.m)},
                        {"ITEM_N", 4},
                        {"PACK", 0},
                        {"SPLIT_K", 1},
                        {"BAND", 1}};
    return Offer{space, config, device.type == DeviceType::cpu ? Promise::poor : Promise::good};
  }

 private:
  [[nodiscard]] Plan make_plan(const Problem& problem, const Call& call, const Device& device,
                               const Config& config) const override {
    Planner planner(problem, call, device);
    const bool transpose_b = config.at("PACK") != 0 && planner.b().k_major;
    planner.pack(Packing::none, transpose_b ? Packing::row_contiguous : Packing::none);
    const std::int64_t lanes = config.at("LANES");
    const std::int64_t group_m = config.at("GROUP_M");
    planner.split_k(config.at("SPLIT_K"), lanes);
    planner.visit_in_bands(config.at("BAND"));
    planner.define(config, {"LANES", "GROUP_M", "ITEM_M", "ITEM_N"});
    return planner.finish(source(), {.name = "subgroup",
                                     .groups = planner.tiles(group_m * config.at("ITEM_M"),
                                                             lanes * config.at("ITEM_N")),
                                     .group_size = group_m * lanes});
  }
};

}  // namespace

std::shared_ptr<const Family> subgroup_family() { return std::make_shared<Subgroup>(); }

}  // namespace clsweep::gemm
