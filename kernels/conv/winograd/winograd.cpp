#include "kernels/conv/families.hpp"
#include "kernels/cost.hpp"
#include "kernels/gemm/common/spaces.hpp"
#include "kernels/gemm/common/strided_planner.hpp"

namespace clsweep::conv {
namespace {

using gemm::Operands;

// See squares.cl.
enum class Transform : std::uint8_t { of_input, of_filter, of_result };

// One tensor cut into squares.
struct Squares {
  Role role;
  Transform transform;
  Extent sizes;
  Extent steps;
  std::int64_t origin = 0;
  Extent first;  // the place of the first square
  std::int64_t down = 1;
  std::int64_t across = 1;
  std::int64_t count;
  bool channels_last = false;

  [[nodiscard]] std::int64_t plane() const { return sizes.channel * count; }
};

// The three tensors of a pass, by role, and the products between them.
struct Scheme {
  std::array<Squares, 3> tensors;
  Gemm product;
  bool swapped;  // whether the tensor in the role B is the product's A
};

Scheme scheme_of(const Conv& p, std::int64_t tile) {
  const bool nhwc = p.layout == ImageLayout::nhwc;
  // Backward-data is the forward pass of the gradient, with the filter turned round.
  const bool turned = p.pass == Pass::backward_data;
  const Part input = turned ? Part::result : Part::image;
  const Part output = turned ? Part::image : Part::result;
  const Extent covered = sizes_of(p, output);
  const auto squares_of = [&](Part part, Transform transform, const Extent& first) {
    const std::int64_t down = ceil_div(covered.y, tile);
    const std::int64_t across = ceil_div(covered.x, tile);
    return Squares{role_of(p, part),
                   transform,
                   sizes_of(p, part),
                   strides_of(p, part),
                   0,
                   first,
                   down,
                   across,
                   round_up(p.n * down * across, 4),
                   nhwc};
  };
  const auto first = [&](const Direction& d) { return turned ? d.pad_before - 2 : -d.pad_before; };
  const Squares inputs = squares_of(input, Transform::of_input, {.y = first(p.y), .x = first(p.x)});
  const Squares outputs = squares_of(output, Transform::of_result, {});

  // Transformed, a filter is [channel summed over][channel written], or for its own gradient
  // [k][c].
  Squares filter{role_of(p, Part::filter), Transform::of_filter, sizes_of(p, Part::filter),
                 strides_of(p, Part::filter)};
  if (p.pass != Pass::forward) {
    std::swap(filter.sizes.outer, filter.sizes.channel);
    std::swap(filter.steps.outer, filter.steps.channel);
  }
  if (turned) {
    filter.origin = 2 * (filter.steps.y + filter.steps.x);
    filter.steps.y *= -1;
    filter.steps.x *= -1;
  }
  filter.count = filter.sizes.outer;

  const std::int64_t points = (tile + 2) * (tile + 2);
  const std::int64_t from = inputs.sizes.channel;
  const std::int64_t to = outputs.sizes.channel;
  if (p.pass == Pass::backward_filter) {
    return {{outputs, inputs, filter},
            {.m = to,
             .n = from,
             .k = inputs.count,
             .batch = points,
             .a_transposed = nhwc,
             .b_transposed = !nhwc},
            false};
  }
  if (nhwc)
    return {
        {inputs, filter, outputs}, {.m = inputs.count, .n = to, .k = from, .batch = points}, false};
  return {{inputs, filter, outputs},
          {.m = to, .n = inputs.count, .k = from, .batch = points, .a_transposed = true},
          true};
}

// How many squares a work-item transforms at once.
struct Lanes {
  std::int64_t width = 1;

  // Planes that were a multiple of 4 KiB apart would share a few sets of a CPU's cache.
  [[nodiscard]] std::int64_t pitch_of(const Squares& squares) const {
    return width == 1 ? squares.plane() : round_up(squares.plane(), 32) + 16;
  }
};

Launch transform(const Conv& problem, const Call& call, const Squares& squares, std::int64_t tile,
                 std::int64_t points_offset, Lanes lanes, const Device& device) {
  constexpr std::int64_t turns = 16;
  const bool back = squares.role == Role::c;
  const bool row_quads = back && squares.transform == Transform::of_result && tile == 4 &&
                         !squares.channels_last && squares.sizes.x % 4 == 0 &&
                         call.buffers_aligned && call[Role::c].offset % 4 == 0;
  std::string text =
      type_definitions(problem.type, problem.type, back ? problem.activation : Activation::none) +
      definition("BIAS", back && problem.bias ? 1 : 0) + definition("TILE", tile) +
      definition("MATRIX", static_cast<int>(squares.transform)) + definition("BACK", back ? 1 : 0) +
      definition("CHANNELS_LAST", squares.channels_last ? 1 : 0);
  if (lanes.width == 1) {
    text += definition("ROW_QUADS", row_quads ? 1 : 0) + definition("VALUE", "float") +
            program_from({"gemm/common/epilogue.cl", "conv/winograd/squares.cl",
                          "conv/winograd/transforms.cl"});
  } else {
    text += definition("WIDTH", lanes.width) + definition("TURNS", turns) +
            definition("VALUE", "vector") +
            program_from({"gemm/common/epilogue.cl", "gemm/cpu/vectors.cl",
                          "gemm/cpu/vector_epilogue.cl", "conv/winograd/squares.cl",
                          "conv/winograd/vector_transforms.cl"});
  }
  KernelArguments arguments = pointer_to(squares.role);
  append(arguments, pointer_to(Role::scratch, points_offset));
  for (const Extent& extent : {squares.sizes, squares.steps}) {
    append(arguments,
           {as_int(extent.outer), as_int(extent.channel), as_int(extent.y), as_int(extent.x)});
  }
  append(arguments, {as_int(squares.origin), as_int(squares.first.y), as_int(squares.first.x),
                     as_int(squares.down), as_int(squares.across), as_int(squares.count)});
  if (lanes.width > 1) arguments.emplace_back(as_int(lanes.pitch_of(squares)));
  if (back) {
    append(arguments, {Scalar::alpha, Scalar::beta});
    append(arguments, pointer_to_bias(problem.bias));
  }
  if (lanes.width > 1)
    return {{text}, "transform", ceil_div(squares.plane(), turns * lanes.width), 1, arguments};
  const std::int64_t group_size = helper_group_size(device);
  return {{text}, "transform", ceil_div(squares.plane(), group_size), group_size, arguments};
}

double transforms_us(const Conv& problem, std::int64_t tile, Lanes lanes, const Rates& rates) {
  const double instructions_for_a_point = lanes.width == 1 ? 14 : 4;
  const Scheme scheme = scheme_of(problem, tile);
  double us = 0;
  for (const Squares& squares : scheme.tensors) {
    const double points =
        static_cast<double>(scheme.product.batch) * static_cast<double>(squares.plane());
    us += simple_launch_us(rates, instructions_for_a_point * points,
                           4 * points + tensor(problem, squares.role).bytes());
  }
  return us;
}

class Winograd final : public FamilyOf<Conv> {
 public:
  explicit Winograd(const gemm::Core& core) : FamilyOf("winograd-" + core.name()), core_(core) {}

  [[nodiscard]] bool sums_directly() const override { return false; }

 private:
  [[nodiscard]] Lanes lanes_on(const Device& device) const {
    return {core_.works_in_vectors() ? gemm::largest_within({4, 8, 16}, device.vector_bytes / 4)
                                     : 1};
  }

  [[nodiscard]] Answer offer_for(const Conv& problem, const Device& device) const override {
    // First, since what keeps the core from a device holds for every filter.
    Answer answer = core_.offer(scheme_of(problem, 4).product, device, Operands::strided);
    if (std::holds_alternative<Declined>(answer)) return answer;
    for (const Direction& direction : {problem.y, problem.x}) {
      if (direction.filter == 3 && direction.stride == 1 && direction.dilation == 1 &&
          problem.groups == 1)
        continue;
      return Declined("needs a 3x3 filter with no stride, dilation or groups");
    }
    auto& offer = std::get<Offer>(answer);
    offer.space.parameter("TILE", {2, 4});
    for (Point& point : offer.menu) point.push_back(4);
    const Rates rates = rates_of(device);
    offer.add_to_estimate(transforms_us(problem, 4, lanes_on(device), rates));
    Offer small =
        std::get<Offer>(core_.offer(scheme_of(problem, 2).product, device, Operands::strided));
    small.add_to_estimate(transforms_us(problem, 2, lanes_on(device), rates));
    offer.estimate = [by_4 = std::move(offer.estimate),
                      by_2 = std::move(small.estimate)](const Point& point) {
      return point.back() == 4 ? by_4(point) : by_2(point);
    };
    return answer;
  }

  [[nodiscard]] Plan plan_for(const Conv& problem, const Call& call, const Device& device,
                              const Config& config) const override {
    const std::int64_t tile = config.at("TILE");
    const Scheme scheme = scheme_of(problem, tile);
    Plan plan;
    std::vector<gemm::Matrix> matrices;
    for (const Squares& squares : scheme.tensors) {
      const std::int64_t bytes = size_of(Type::f32);
      const std::int64_t pitch = lanes_on(device).pitch_of(squares);
      const std::int64_t offset =
          plan.reserve_scratch(as_int(scheme.product.batch * pitch) * bytes) / bytes;
      matrices.push_back(
          {Role::scratch,
           {offset, squares.channels_last ? squares.sizes.channel : squares.count, pitch}});
      plan.launches.push_back(
          transform(problem, call, squares, tile, offset, lanes_on(device), device));
    }
    const Launch back = plan.launches.back();
    plan.launches.pop_back();
    if (scheme.swapped) std::swap(matrices[0], matrices[1]);
    const gemm::Wiring wiring{matrices[0], matrices[1], matrices[2], {Scalar::one, Scalar::zero}};
    plan = core_.plan(gemm::StridedPlanner(scheme.product, wiring, true, device, std::move(plan)),
                      Operands::strided, config);
    plan.launches.push_back(back);
    return plan;
  }

  const gemm::Core& core_;
};

}  // namespace

std::shared_ptr<const Family> winograd_family(const gemm::Core& core) {
  return std::make_shared<Winograd>(core);
}

}  // namespace clsweep::conv
