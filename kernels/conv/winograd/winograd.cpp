#include "kernels/conv/families.hpp"
#include "kernels/conv/winograd/scheme.hpp"
#include "kernels/cost.hpp"
#include "kernels/gemm/common/strided_planner.hpp"
#include "kernels/gemm/cpu/simd.hpp"

namespace clsweep::conv {
namespace {

using gemm::Operands;
using gemm::real;

// How many squares a work-item transforms at once.
struct Lanes {
  std::int64_t width = 1;

  // Planes that were a multiple of 4 KiB apart would share a few sets of a CPU's cache.
  [[nodiscard]] std::int64_t pitch_of(const Squares& squares) const {
    return width == 1 ? squares.plane() : round_up(squares.plane(), 32) + 16;
  }

  [[nodiscard]] Placement placement_of(const Squares& squares, std::int64_t offset) const {
    return {offset, squares.channels_last ? squares.sizes.channel : squares.count,
            pitch_of(squares)};
  }

  // Long runs repay a work-item's divisions, but every core must get several.
  [[nodiscard]] std::int64_t share_of(std::int64_t squares, const Device& device) const {
    return width * std::clamp<std::int64_t>(squares / (8 * device.compute_units * width), 4, 256);
  }
};

// A 5x5 filter's gradient magnifies the rounding errors of its long sum the most. Summed in this
// many parts, it keeps within the tolerance however long that sum is.
int least_split(const Conv& problem) {
  return problem.y.filter == 5 && problem.pass == Pass::backward_filter ? 5 : 1;
}

// With tiles of 2, that gradient would need dozens of parts.
std::vector<int> tiles_for(const Conv& problem) {
  return least_split(problem) > 1 ? std::vector{4} : std::vector{2, 4};
}

std::string transform_program(const Conv& problem, const Call& call, const Squares& squares,
                              std::int64_t tile, Lanes lanes) {
  const bool back = squares.role == Role::c;
  const std::string text =
      type_definitions(problem.type, problem.type, back ? problem.activation : Activation::none) +
      definition("BIAS", back && problem.bias ? 1 : 0) + definition("TILE", tile) +
      definition("TAPS", problem.y.filter) +
      definition("MATRIX", static_cast<int>(squares.transform)) + definition("BACK", back ? 1 : 0) +
      definition("TURNED", squares.turned ? 1 : 0) +
      definition("CHANNELS_LAST", squares.channels_last ? 1 : 0);
  if (lanes.width > 1) {
    return text + definition("WIDTH", lanes.width) +
           definition("NHWC", problem.layout == ImageLayout::nhwc ? 1 : 0) +
           definition("VALUE", "vector") +
           program_from({"gemm/common/epilogue.cl", "gemm/cpu/vectors.cl",
                         "gemm/cpu/vector_epilogue.cl", "conv/winograd/squares.cl",
                         "conv/winograd/places.cl", "conv/winograd/vector_transforms.cl"});
  }
  const bool row_quads = back && squares.transform == Transform::of_result && tile == 4 &&
                         !squares.channels_last && squares.sizes.x % 4 == 0 &&
                         call.buffers_aligned && call[Role::c].offset % 4 == 0;
  return text + definition("ROW_QUADS", row_quads ? 1 : 0) + definition("VALUE", "float") +
         program_from({"gemm/common/epilogue.cl", "conv/winograd/squares.cl",
                       "conv/winograd/transforms.cl"});
}

Launch transform(const Conv& problem, const Call& call, const Squares& squares, std::int64_t tile,
                 std::int64_t points_offset, Lanes lanes, const Device& device) {
  Launch launch{.program = {transform_program(problem, call, squares, tile, lanes)},
                .kernel = "transform",
                .arguments = {squares.role, OffsetOf{squares.role, squares.skipped}}};
  append(launch.arguments, pointer_to(Role::scratch, points_offset));
  for (const Extent& extent : {squares.sizes, squares.steps}) {
    append(launch.arguments,
           {as_int(extent.outer), as_int(extent.channel), as_int(extent.y), as_int(extent.x)});
  }
  append(launch.arguments, {as_int(problem.groups), as_int(squares.group_step),
                            as_int(squares.first.y), as_int(squares.first.x), as_int(squares.down),
                            as_int(squares.across), as_int(squares.count)});
  if (lanes.width > 1) {
    const std::int64_t share = lanes.share_of(problem.groups * squares.plane(), device);
    append(launch.arguments, {as_int(lanes.pitch_of(squares)), as_int(share)});
    launch.groups = problem.groups * ceil_div(squares.plane(), share);
  } else {
    launch.group_size = helper_group_size(device);
    launch.groups = ceil_div(problem.groups * squares.plane(), launch.group_size);
  }
  if (squares.role == Role::c) {
    append(launch.arguments, scalars_for(problem.activation));
    append(launch.arguments, pointer_to_bias(problem.bias));
  }
  return launch;
}

// Returns where the tensor's points start in scratch memory.
std::int64_t reserve_points(const Scheme& scheme, const Squares& squares, Lanes lanes, Plan& plan) {
  const std::int64_t bytes = size_of(Type::f32);
  return plan.reserve_scratch(as_int(scheme.product.batch * lanes.pitch_of(squares)) * bytes) /
         bytes;
}

double transforms_us(const Conv& problem, const Scheme& scheme, Lanes lanes, const Rates& rates) {
  const double instructions_for_a_point = lanes.width == 1 ? 14 : 16 / real(lanes.width);
  double us = 0;
  for (const Squares& squares : scheme.tensors) {
    if (squares.role == constant_of(problem)) continue;
    const double points = real(scheme.product.batch) * real(squares.plane());
    us += simple_launch_us(rates, instructions_for_a_point * points,
                           4 * points + tensor(problem, squares.role).bytes());
  }
  return us;
}

std::optional<Declined> objection_to(const Conv& problem) {
  for (const Direction& direction : {problem.y, problem.x}) {
    if ((direction.filter != 3 && direction.filter != 5) || direction.filter != problem.y.filter ||
        direction.stride != 1 || direction.dilation != 1)
      return Declined("needs a 3x3 or 5x5 filter with no stride or dilation");
  }
  if (problem.groups > 1 && problem.groups == problem.c)
    return Declined("needs more than one channel in each group");
  return std::nullopt;
}

class Winograd final : public FamilyOf<Conv> {
 public:
  explicit Winograd(const gemm::Core& core) : FamilyOf("winograd-" + core.name()), core_(core) {}

  [[nodiscard]] bool sums_directly() const override { return false; }

 private:
  [[nodiscard]] Lanes lanes_on(const Device& device) const {
    return {core_.works_in_vectors() ? gemm::native_width(Type::f32, device) : 1};
  }

  [[nodiscard]] PreparedAs copy_with_tile(std::int64_t tile) const {
    if (core_.works_in_vectors())
      return tile == 2 ? PreparedAs::winograd_vectors_2 : PreparedAs::winograd_vectors_4;
    return tile == 2 ? PreparedAs::winograd_2 : PreparedAs::winograd_4;
  }
  [[nodiscard]] PreparedAs copy_wanted_for(const Conv& /*problem*/,
                                           const Config& config) const override {
    return copy_with_tile(config.contains("TILE") ? config.at("TILE") : 4);
  }
  [[nodiscard]] bool reads(PreparedAs copy) const override {
    return copy == copy_with_tile(2) || copy == copy_with_tile(4);
  }

  [[nodiscard]] Preparation copy_for(const Conv& layer, const Call& call, const Device& device,
                                     PreparedAs copy) const override {
    const std::int64_t tile = copy == copy_with_tile(2) ? 2 : 4;
    const Scheme scheme = scheme_of(layer, tile, core_.works_in_vectors());
    const Role role = role_of(layer, Part::filter);
    const Squares& filter = *std::ranges::find(scheme.tensors, role, &Squares::role);
    const Lanes lanes = lanes_on(device);
    Preparation result{.call = call, .type = Type::f32};
    const std::int64_t offset = reserve_points(scheme, filter, lanes, result.plan);
    result.call[role] = lanes.placement_of(filter, offset);
    result.plan.launches = {transform(layer, call, filter, tile, offset, lanes, device)};
    return result;
  }

  // The core's, with the time of the transforms.
  [[nodiscard]] Answer offer_with_tile(const Conv& problem, std::int64_t tile,
                                       const Device& device) const {
    Scheme scheme = scheme_of(problem, tile, core_.works_in_vectors());
    if (problem.constant_filter)
      scheme.product.constant = scheme.swapped ? Constant::a : Constant::b;
    Answer answer = core_.offer(scheme.product, device, Operands::strided);
    if (auto* offer = std::get_if<Offer>(&answer))
      offer->add_to_estimate(transforms_us(problem, scheme, lanes_on(device), rates_of(device)));
    return answer;
  }

  [[nodiscard]] Answer offer_for(const Conv& problem, const Device& device) const override {
    // First, since what keeps the core from a device holds for every filter.
    Answer answer = offer_with_tile(problem, 4, device);
    if (std::holds_alternative<Declined>(answer)) return answer;
    if (const auto declined = objection_to(problem)) return *declined;
    auto& offer = std::get<Offer>(answer);
    offer.space.parameter("TILE", tiles_for(problem));
    for (Point& point : offer.menu) point.push_back(4);
    const std::size_t split = offer.space.index_of("SPLIT_K");
    offer.estimate = [by_4 = std::move(offer.estimate),
                      by_2 = std::get<Offer>(offer_with_tile(problem, 2, device)).estimate, split,
                      least = least_split(problem)](Point point) {
      point[split] = std::max(point[split], least);
      return point.back() == 4 ? by_4(point) : by_2(point);
    };
    return answer;
  }

  // The points are several times the size of the tensors. If they do not fit, the batch goes
  // through in slices, but in none so small that its launches would cost much of its time.
  [[nodiscard]] Plan plan_for(const Conv& problem, const Call& call, const Device& device,
                              const Config& config) const override {
    constexpr std::int64_t fewest_points_to_halve = 16 << 20;
    const std::int64_t room =
        std::min({call.scratch_limit, call.scratch_buffer_limit, device.max_buffer_bytes});
    for (std::int64_t images = problem.n;; images = ceil_div(images, 2)) {
      Plan plan = plan_in_slices(problem, images, call, device, config);
      const Scheme slice =
          scheme_of_slice(problem, 0, images, config.at("TILE"), core_.works_in_vectors());
      if (plan.scratch_bytes + plan.image_bytes() <= room || images == 1 ||
          slice.points_of_pixels() < fewest_points_to_halve)
        return plan;
    }
  }

  // Each slice reuses the scratch memory and the images of the first, which is the largest.
  [[nodiscard]] Plan plan_in_slices(const Conv& problem, std::int64_t images, const Call& call,
                                    const Device& device, const Config& config) const {
    Plan plan = plan_of_slice(problem, 0, images, call, device, config);
    for (std::int64_t first = images; first < problem.n; first += images) {
      Plan next = plan_of_slice(problem, first, images, call, device, config);
      plan.scratch_bytes = std::max(plan.scratch_bytes, next.scratch_bytes);
      std::ranges::move(next.launches, std::back_inserter(plan.launches));
    }
    return plan;
  }

  // The filter's points last from slice to slice. The first slice makes them; or, for the filter's
  // gradient, each adds to them and the last transforms them back.
  [[nodiscard]] Plan plan_of_slice(const Conv& problem, std::int64_t first, std::int64_t images,
                                   const Call& call, const Device& device,
                                   const Config& config) const {
    const std::int64_t tile = config.at("TILE"), left = problem.n - first;
    const bool in_vectors = core_.works_in_vectors();
    const Scheme largest = scheme_of_slice(problem, 0, images, tile, in_vectors);
    const Scheme scheme = scheme_of_slice(problem, first, std::min(images, left), tile, in_vectors);
    const Lanes lanes = lanes_on(device);
    Plan plan;
    std::vector<gemm::Matrix> matrices;
    std::optional<Launch> back;
    for (const Squares& squares : scheme.tensors) {
      const Role role = squares.role;
      if (call.prepared > PreparedAs::given && is_prepared(problem, call, role)) {
        if (call.prepared != copy_with_tile(tile))
          throw Declined("the filter is prepared for another tile");
        matrices.push_back(gemm::matrix_in(problem, call, role));
        continue;
      }
      const std::int64_t offset =
          reserve_points(largest, largest.tensors.at(matrices.size()), lanes, plan);
      matrices.push_back({Role::scratch, lanes.placement_of(squares, offset)});
      if (squares.of_filter() && (role == Role::c ? left > images : first > 0)) continue;
      Launch launch = transform(problem, call, squares, tile, offset, lanes, device);
      if (role == Role::c) {
        back = std::move(launch);
      } else {
        plan.launches.push_back(std::move(launch));
      }
    }
    if (scheme.swapped) std::swap(matrices[0], matrices[1]);
    const Scalar beta =
        problem.pass == Pass::backward_filter && first > 0 ? Scalar::one : Scalar::zero;
    const gemm::Wiring wiring{matrices[0], matrices[1], matrices[2], {Scalar::one, beta}};
    Config of_core = config;
    of_core["SPLIT_K"] = std::max(config.at("SPLIT_K"), least_split(problem));
    plan = core_.plan(gemm::StridedPlanner(scheme.product, wiring, true, device, std::move(plan)),
                      of_core);
    if (back) plan.launches.push_back(std::move(*back));
    return plan;
  }

  const gemm::Core& core_;
};

}  // namespace

std::shared_ptr<const Family> winograd_family(const gemm::Core& core) {
  return std::make_shared<Winograd>(core);
}

}  // namespace clsweep::conv
