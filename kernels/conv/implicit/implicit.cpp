#include "kernels/conv/common/layer.hpp"
#include "kernels/conv/families.hpp"
#include "kernels/conv/implicit/windows.hpp"
#include "kernels/cost.hpp"

namespace clsweep::conv {
namespace {

using gemm::Operands;

// Where a tensor lies: with the caller, or in a copy.
struct Location {
  Role buffer;
  std::int64_t offset;
  bool aligned;
};
using Locations = std::map<Part, Location>;

class WindowPlanner final : public gemm::Planner {
 public:
  WindowPlanner(const ImplicitProduct& view, Locations locations, const Device& device, Plan start)
      : Planner(view.product, device,
                {Scalar::alpha, view.adds_to_output ? Scalar::one : Scalar::beta},
                std::move(start)),
        view_(view),
        locations_(std::move(locations)) {}

  [[nodiscard]] gemm::Operand a() const override {
    return described(view_.a, view_.a.runs_along_columns());
  }
  [[nodiscard]] gemm::Operand b() const override {
    return described(view_.b, view_.product.b_transposed);
  }

  void pack(gemm::Packing a, gemm::Packing b) override {
    if (a != gemm::Packing::none || b != gemm::Packing::none)
      throw Declined("the channels do not lie in aligned runs");
  }

 private:
  [[nodiscard]] gemm::Operand described(const Window& window, bool along_columns) const {
    const Location& location = locations_.at(window.part);
    const std::int64_t run =
        location.aligned ? window.run_length(along_columns, location.offset) : 1;
    return {along_columns, run % 4 == 0, run};
  }

  [[nodiscard]] KernelArguments pointer(const Window& window) const {
    return pointer_to(locations_.at(window.part).buffer, locations_.at(window.part).offset);
  }

  [[nodiscard]] Addressing addressing(const std::optional<Placement>& parts,
                                      bool fixed) const override {
    Geometry geometry(fixed);
    Addressing where{.a = pointer(view_.a),
                     .b = pointer(view_.b),
                     .c = pointer(view_.c),
                     .c_aligned = parts || described(view_.c, true).whole_quads};
    where.definitions = definition("A_WINDOW", view_.a.text(geometry));
    where.definitions += definition("B_WINDOW", view_.b.text(geometry));
    if (parts) where.c = pointer_to(Role::scratch, parts->offset);
    where.definitions +=
        definition("C_WINDOW", parts ? matrices_text(*parts, geometry) : view_.c.text(geometry));
    where.definitions += geometry.parameters();
    where.geometry = geometry.arguments();
    return where;
  }

  ImplicitProduct view_;
  Locations locations_;
};

Launch helper(const char* kernel, Type type, std::int64_t items, const Device& device,
              KernelArguments arguments) {
  const std::int64_t group_size = helper_group_size(device);
  return {.program = {type_definitions(type, type) +
                      program_from({"gemm/common/epilogue.cl", "conv/implicit/helpers.cl"})},
          .kernel = kernel,
          .groups = ceil_div(items, group_size),
          .group_size = group_size,
          .arguments = std::move(arguments)};
}

Launch mending(const Conv& problem, const Device& device) {
  constexpr std::int64_t run = 8;
  Files files = with_layer_files("conv/naive/naive.cl");
  files.emplace_back("conv/implicit/mend.cl");
  Launch launch = layer_launch(problem, Fixed::nothing, definition("RUN", run), files);
  const std::int64_t elements = tensor(problem, Role::c).length;
  launch.kernel = "mend_nans";
  launch.group_size = helper_group_size(device);
  launch.groups = ceil_div(elements, launch.group_size * run);
  launch.arguments.emplace_back(as_int(elements));
  return launch;
}

// A CPU reads B a vector at a time. A filter's few taps fill none, but a row of pixels does.
std::vector<ImplicitProduct> products_for(const gemm::Core& core, const Conv& problem,
                                          UnevenTaps taps) {
  constexpr std::int64_t few_taps = 16;
  std::vector<ImplicitProduct> views = as_products(problem, taps);
  if (!core.works_in_vectors()) return views;
  for (ImplicitProduct& view : views) {
    const std::int64_t spacing = view.b.rows.front().step.offset;
    if (view.b.columns.front().radix < few_taps && (spacing == 1 || spacing == 2 || spacing == 4))
      view.product.b_transposed = false;
  }
  return views;
}

class Implicit final : public FamilyOf<Conv> {
 public:
  Implicit(const gemm::Core& core, std::int64_t run)
      : FamilyOf("implicit-" + core.name()), core_(core), run_(run) {}

  [[nodiscard]] bool portable() const override { return core_.portable(); }
  [[nodiscard]] Trust trust_on(const Device& device) const override {
    return core_.trust_on(device);
  }

 private:
  // Going forward, input channels of zeros change nothing.
  [[nodiscard]] Conv with_whole_runs(Conv problem) const {
    if (problem.pass == Pass::forward)
      problem.c = round_up(problem.c / problem.groups, run_) * problem.groups;
    return problem;
  }

  [[nodiscard]] double helpers_us(const Conv& problem, const Rates& rates) const {
    const auto pass_over = [&](const Tensor& shape, double times) {
      return simple_launch_us(rates, 2 * shape.elements(), times * shape.bytes());
    };
    const Conv padded = with_whole_runs(problem);
    double us = 0;
    if (padded.c != problem.c)
      us += pass_over(tensor(padded, Role::a), 2) + pass_over(tensor(padded, Role::b), 2);
    if (!covers_output(problem)) us += pass_over(tensor(problem, Role::c), 1);
    if (has_uneven_taps(problem)) us += pass_over(tensor(problem, Role::c), 1);
    return us;
  }

  [[nodiscard]] Answer offer_for(const Conv& problem, const Device& device) const override {
    auto views = products_for(core_, with_whole_runs(problem), UnevenTaps::padded);
    if (views.empty())
      return Declined("backward-data with both a stride and a dilation is no single product");
    const Gemm product = views.front().product;
    Answer answer = core_.offer(product, device, Operands::windows);
    auto* offer = std::get_if<Offer>(&answer);
    if (offer == nullptr) return answer;
    if (run_ > 1 && problem.layout != ImageLayout::nhwc) return Declined("needs layout=nhwc");
    if (run_ > 1 && has_uneven_taps(problem))
      std::ranges::move(as_products(problem, UnevenTaps::apart), std::back_inserter(views));
    for (const ImplicitProduct& view : views) {
      for (const Window* window : {&view.a, &view.b}) {
        if (window->run_length(window->runs_along_columns(), 0) % run_ == 0) continue;
        return Declined(
            fmt::format("a backward pass needs groups of a multiple of {} channels", run_));
      }
    }
    offer->add_to_estimate(helpers_us(problem, rates_of(device)));
    return answer;
  }

  // Copies an input into whole, aligned runs of channels.
  static Location copied(const Conv& given, const Conv& padded, Part part, const Device& device,
                         Plan& plan) {
    const std::int64_t groups = part == Part::filter ? 1 : given.groups;
    const std::int64_t channels = sizes_of(given, part).channel / groups;
    const std::int64_t wider = sizes_of(padded, part).channel / groups;
    const std::int64_t elements = as_int(tensor(padded, role_of(padded, part)).length);
    const std::int64_t offset =
        plan.reserve_scratch(elements * size_of(given.type)) / size_of(given.type);
    KernelArguments arguments = pointer_to(role_of(given, part));
    append(arguments,
           {Role::scratch, offset, as_int(elements / wider), as_int(channels), as_int(wider)});
    plan.launches.push_back(helper("pad_channels", given.type, elements / 4, device, arguments));
    return {Role::scratch, offset, true};
  }

  [[nodiscard]] Plan plan_for(const Conv& problem, const Call& call, const Device& device,
                              const Config& config) const override {
    const Conv padded = with_whole_runs(problem);
    Plan plan;
    Locations locations;
    for (const Role role : {Role::a, Role::b, Role::c}) {
      const Part part = part_in(problem, role);
      const bool unaligned = run_ > 1 && (!call.buffers_aligned || call[role].offset % run_ != 0);
      locations[part] = role != Role::c && (unaligned || padded.c != problem.c)
                            ? copied(problem, padded, part, device, plan)
                            : Location{role, call[role].offset, call.buffers_aligned};
    }
    if (!covers_output(problem)) {
      const std::int64_t elements = tensor(problem, Role::c).length;
      plan.launches.push_back(helper("scale_by_beta", problem.type, ceil_div(elements, 4), device,
                                     {Role::c, OffsetOf{Role::c}, as_int(elements), Scalar::beta}));
    }
    // A NaN can be mended afterwards only if it has not taken the place of an old value.
    const UnevenTaps taps = call.adds_to_convolution ? UnevenTaps::apart : UnevenTaps::padded;
    for (const ImplicitProduct& view : products_for(core_, padded, taps)) {
      plan = core_.plan(WindowPlanner(view, locations, device, std::move(plan)), Operands::windows,
                        config);
    }
    if (taps == UnevenTaps::padded && has_uneven_taps(problem))
      plan.launches.push_back(mending(problem, device));
    return plan;
  }

  const gemm::Core& core_;
  std::int64_t run_;
};

}  // namespace

std::shared_ptr<const Family> implicit_family(const gemm::Core& core, std::int64_t run) {
  return std::make_shared<Implicit>(core, run);
}

}  // namespace clsweep::conv
