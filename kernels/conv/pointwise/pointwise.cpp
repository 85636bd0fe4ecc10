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
             .activation = p.activation,
             .constant = p.constant_filter ? Constant::b : Constant::none},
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
           .activation = p.activation,
           .constant = p.constant_filter ? Constant::a : Constant::none},
          Role::b,
          Role::a};
}

gemm::StridedPlanner planner_for(const Conv& problem, const Call& call, const Device& device) {
  const PlainProduct view = as_gemm(problem);
  const auto matrix = [&](Role in_product, Role buffer) {
    gemm::Matrix result = gemm::matrix_in(problem, call, buffer);
    if (result.prepared > PreparedAs::given) return result;
    const Tensor shape = tensor(view.product, in_product);
    const bool batched =
        problem.layout == ImageLayout::nchw && part_in(problem, buffer) != Part::filter;
    result.place = {call[buffer].offset, shape.length, batched ? shape.lines * shape.length : 0};
    return result;
  };
  return {view.product,
          {matrix(Role::a, view.a), matrix(Role::b, view.b), matrix(Role::c, Role::c)},
          call.buffers_aligned,
          device};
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
    Answer answer = core_.offer_on_matrices(as_gemm(problem).product, device);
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
    return core_.plan(planner_for(problem, call, device), config);
  }

  [[nodiscard]] PreparedAs copy_wanted_for(const Conv& problem,
                                           const Config& config) const override {
    return core_.copy_for(as_gemm(problem).product, config);
  }
  [[nodiscard]] bool reads(PreparedAs copy) const override {
    return gemm::is_k_major(copy).has_value() && core_.reads(copy);
  }
  [[nodiscard]] Preparation copy_for(const Conv& problem, const Call& call, const Device& device,
                                     PreparedAs copy) const override {
    return planner_for(problem, call, device).prepare(copy, call);
  }

  const gemm::Core& core_;
};

}  // namespace

std::shared_ptr<const Family> pointwise_family(const gemm::Core& core) {
  return std::make_shared<Pointwise>(core);
}

}  // namespace clsweep::conv
