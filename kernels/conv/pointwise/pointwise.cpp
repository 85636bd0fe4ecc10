#include "kernels/conv/families.hpp"
#include "kernels/gemm/common/strided_planner.hpp"

namespace clsweep::conv {
namespace {

using gemm::Operands;

struct PlainProduct {
  Gemm product;
  Role a;
  Role b;
};

// With NHWC all pixels are the rows of one matrix. With NCHW each image is a matrix of its own.
PlainProduct as_gemm(const Conv& p) {
  const std::int64_t pixels = p.y.image * p.x.image;
  const bool forward = p.pass == Pass::forward;
  const std::int64_t from = forward ? p.c : p.k;
  const std::int64_t to = forward ? p.k : p.c;
  if (p.pass == Pass::backward_filter) {
    return {{.m = p.k, .n = p.c, .k = p.n * pixels, .type = p.type, .a_transposed = true},
            Role::a,
            Role::b};
  }
  if (p.layout == ImageLayout::nhwc) {
    return {{.m = p.n * pixels,
             .n = to,
             .k = from,
             .type = p.type,
             .b_transposed = forward,
             .bias = p.bias ? Bias::per_column : Bias::none,
             .activation = p.activation},
            Role::a,
            Role::b};
  }
  return {{.m = to,
           .n = pixels,
           .k = from,
           .batch = p.n,
           .type = p.type,
           .a_transposed = !forward,
           .bias = p.bias ? Bias::per_row : Bias::none,
           .activation = p.activation},
          Role::b,
          Role::a};
}

class Pointwise final : public FamilyOf<Conv> {
 public:
  explicit Pointwise(const gemm::Core& core) : FamilyOf("pointwise-" + core.name()), core_(core) {}

  [[nodiscard]] bool portable() const override { return core_.portable(); }
  [[nodiscard]] Trust trust_on(const Device& device) const override {
    return core_.trust_on(device);
  }

 private:
  [[nodiscard]] Answer offer_for(const Conv& problem, const Device& device) const override {
    Answer answer = core_.offer(as_gemm(problem).product, device, Operands::strided);
    if (std::holds_alternative<Declined>(answer)) return answer;
    for (const Direction& direction : {problem.y, problem.x}) {
      if (direction.filter == 1 && direction.stride == 1 && direction.padded() == direction.image &&
          problem.groups == 1)
        continue;
      return Declined("needs a 1x1 filter with no stride, padding or groups");
    }
    if (problem.pass == Pass::backward_filter && problem.layout == ImageLayout::nchw) {
      return Declined("backward-filter sums over the images, which is one GEMM only with NHWC");
    }
    return answer;
  }

  [[nodiscard]] Plan plan_for(const Conv& problem, const Call& call, const Device& device,
                              const Config& config) const override {
    const PlainProduct view = as_gemm(problem);
    const auto matrix = [&](Role in_product, Role buffer) {
      const Tensor shape = tensor(view.product, in_product);
      const bool batched =
          problem.layout == ImageLayout::nchw && part_in(problem, buffer) != Part::filter;
      return gemm::Matrix{
          buffer, {call[buffer].offset, shape.length, batched ? shape.lines * shape.length : 0}};
    };
    const gemm::Wiring wiring{matrix(Role::a, view.a), matrix(Role::b, view.b),
                              matrix(Role::c, Role::c)};
    return core_.plan(gemm::StridedPlanner(view.product, wiring, call.buffers_aligned, device),
                      Operands::strided, config);
  }

  const gemm::Core& core_;
};

}  // namespace

std::shared_ptr<const Family> pointwise_family(const gemm::Core& core) {
  return std::make_shared<Pointwise>(core);
}

}  // namespace clsweep::conv
