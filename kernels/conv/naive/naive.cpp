#include "kernels/conv/common/layer.hpp"
#include "kernels/conv/families.hpp"
#include "kernels/gemm/plain/plain.hpp"

namespace clsweep::conv {
namespace {

Files naive_files() { return with_layer_files("conv/naive/naive.cl"); }

class Naive final : public FamilyOf<Conv> {
 public:
  Naive() : FamilyOf("naive") {}

 private:
  // Like plain GEMM, it has only its work-group's size to tune.
  [[nodiscard]] Answer offer_for(const Conv& problem, const Device& device) const override {
    const Gemm as_much_work{.m = tensor(problem, Role::c).length, .k = terms_of(problem)};
    return gemm::plain_core().offer(as_much_work, device, gemm::Operands::strided);
  }

  [[nodiscard]] Plan plan_for(const Conv& problem, const Call& /*call*/, const Device& /*device*/,
                              const Config& config) const override {
    const std::int64_t elements = tensor(problem, Role::c).length;
    Launch launch = layer_launch(problem, Fixed::nothing, "", naive_files());
    launch.kernel = "convolve";
    launch.group_size = config.at("GROUP_SIZE");
    launch.groups = ceil_div(elements, launch.group_size);
    launch.arguments.emplace_back(as_int(elements));
    return {{launch}};
  }
};

}  // namespace

std::shared_ptr<const Family> naive_family() { return std::make_shared<Naive>(); }

}  // namespace clsweep::conv
