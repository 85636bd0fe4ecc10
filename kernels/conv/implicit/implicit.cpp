#include <utility>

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

  [[nodiscard]] Operands operands() const override { return Operands::windows; }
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
    return {along_columns, run % 4 == 0, run, run};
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
    if (view_.bias_sharing && !parts) {
      const std::string run = geometry(view_.bias_sharing->first);
      where.definitions +=
          definition("BIAS_SHARING", run + ", " + geometry(view_.bias_sharing->second));
    }
    where.definitions += geometry.parameters();
    where.geometry = geometry.arguments();
    return where;
  }

  ImplicitProduct view_;
  Locations locations_;
};

Launch scaling(const Conv& problem, const Device& device) {
  const std::int64_t group_size = helper_group_size(device);
  const std::int64_t elements = tensor(problem, Role::c).length;
  return {.program = {type_definitions(problem.type, problem.type) +
                      program_from({"gemm/common/epilogue.cl", "conv/implicit/scale.cl"})},
          .kernel = "scale_by_beta",
          .groups = ceil_div(elements, 4 * group_size),
          .group_size = group_size,
          .arguments = {Role::c, OffsetOf{Role::c}, as_int(elements), Scalar::beta}};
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
                                          UnevenTaps taps, const Arrangement& arrangement) {
  constexpr std::int64_t few_taps = 16;
  std::vector<ImplicitProduct> views = as_products(problem, taps, arrangement);
  if (!core.works_in_vectors()) return views;
  for (ImplicitProduct& view : views) {
    const std::int64_t spacing = view.b.rows.front().step.offset;
    if (view.b.columns.front().radix < few_taps && (spacing == 1 || spacing == 2 || spacing == 4))
      view.product.b_transposed = false;
  }
  return views;
}

// Elements of four bytes are read fastest, or only, along K.
bool reads_along_k(const Conv& problem) { return size_of(problem.type) == 4; }

Arrangement in_chunks(const Conv& problem) {
  return in_runs(problem, 16 / size_of(problem.type), reads_along_k(problem));
}

// What a core that reads whole chunks of 16 bytes asks of a window.
bool is_in_chunks(const Conv& problem, const Arrangement& arrangement) {
  const std::int64_t run = 16 / size_of(problem.type);
  const auto has_chunks = [&](const Window& window) {
    return window.run_length(window.runs_along_columns(), 0) % run == 0;
  };
  return std::ranges::all_of(std::array{UnevenTaps::padded, UnevenTaps::apart}, [&](auto taps) {
    return std::ranges::all_of(as_products(problem, taps, arrangement), [&](const auto& view) {
      return has_chunks(view.a) && has_chunks(view.b);
    });
  });
}

double pass_over_us(const Conv& problem, Role role, const Rates& rates) {
  const Tensor shape = tensor(problem, role);
  return simple_launch_us(rates, 2 * shape.elements(), shape.bytes());
}

double copying_us(const Conv& problem, const Arrangement& arrangement, const Rates& rates) {
  constexpr double instructions_for_a_byte = 3;
  double bytes = 0;
  for (const auto& [part, copy] : arrangement.copies) {
    if (part == Part::filter && problem.constant_filter) continue;
    bytes += tensor(problem, role_of(problem, part)).bytes() +
             static_cast<double>(bytes_of(problem.type, copy.elements()));
  }
  return bytes == 0 ? 0 : simple_launch_us(rates, instructions_for_a_byte * bytes, bytes);
}

// A pixel of one chunk is half of the least that the second-level cache gives out, so the first
// level must keep the rest for the next tap.
void keep_thin_pixels_cached(const Conv& problem, const Arrangement& arrangement, Offer& offer) {
  if (problem.pass == Pass::backward_data || arrangement.inputs * size_of(problem.type) > 16)
    return;
  constexpr double slowness_without = 1.5;
  const std::size_t cached = offer.space.index_of("CACHED");
  for (Point& point : offer.menu) point.at(cached) = 1;
  offer.estimate = [own = std::move(offer.estimate), cached](const Point& point) {
    return own(point) * (point[cached] != 0 ? 1 : slowness_without);
  };
}

// A GPU's cores count none for windows.
void add_traffic(const Conv& problem, const Rates& rates, Offer& offer) {
  const double us = total_bytes(problem) / supply_of(rates, problem).bytes_per_us;
  offer.estimate = [own = std::move(offer.estimate), us](const Point& point) {
    return overlapped(own(point), us);
  };
}

// With one channel a group, finding each output's place takes far longer than its few products.
double lone_channels_us(const Conv& problem, const Rates& rates) {
  constexpr double instructions_for_an_output = 200;
  const double instructions = instructions_for_an_output * tensor(problem, Role::c).elements();
  return problem.is_depthwise() && !rates.is_cpu ? rates.shared_us(instructions / rates.lanes) : 0;
}

class Implicit final : public FamilyOf<Conv> {
 public:
  Implicit(const gemm::Core& core, Reading reading)
      : FamilyOf("implicit-" + core.name()), core_(core), in_chunks_(reading == Reading::chunks) {}

  [[nodiscard]] bool portable() const override { return core_.portable(); }
  [[nodiscard]] Trust trust_on(const Device& device) const override {
    return core_.trust_on(device);
  }

 private:
  [[nodiscard]] Arrangement arrangement_for(const Conv& problem) const {
    Arrangement given = as_given(problem);
    if (!in_chunks_ || (!reads_along_k(problem) && is_in_chunks(problem, given))) return given;
    return in_chunks(problem);
  }

  [[nodiscard]] PreparedAs copy_wanted_for(const Conv& problem,
                                           const Config& /*config*/) const override {
    return arrangement_for(problem).copies.contains(Part::filter) ? PreparedAs::regrouped
                                                                  : PreparedAs::given;
  }
  [[nodiscard]] bool reads(PreparedAs copy) const override {
    return in_chunks_ && copy == PreparedAs::regrouped;
  }
  [[nodiscard]] Preparation copy_for(const Conv& layer, const Call& call, const Device& device,
                                     PreparedAs /*copy*/) const override {
    const Role role = role_of(layer, Part::filter);
    const Regrouping how = in_chunks(layer).copies.at(Part::filter);
    Preparation result{.call = call, .type = layer.type};
    result.call[role].offset =
        result.plan.reserve_scratch(bytes_of(layer.type, as_int(how.elements())));
    result.plan.launches.push_back(regrouping({{role, how, 0}}, layer.type, call, device));
    return result;
  }

  // Adds APART. With 1, pixels that have unequal numbers of taps are in products of their own.
  void offer_taps_apart(const Conv& problem, const Arrangement& arrangement, const Device& device,
                        Offer& offer) const {
    const bool is_uneven = has_uneven_taps(problem);
    const Formula apart = offer.space.parameter("APART", {0, 1});
    offer.space.prefer("only unequal taps are taken apart", apart <= (is_uneven ? 1 : 0));
    for (Point point : std::exchange(offer.menu, {})) {
      point.push_back(1);
      if (is_uneven) offer.menu.push_back(point);
      point.back() = 0;
      offer.menu.push_back(point);
    }
    if (!is_uneven) return;
    std::vector<Estimate> products;
    for (const ImplicitProduct& view : as_products(problem, UnevenTaps::apart, arrangement)) {
      const Answer answer = core_.offer(view.product, device, Operands::windows);
      if (const auto* own = std::get_if<Offer>(&answer)) products.push_back(own->estimate);
    }
    offer.estimate = [=, together = std::move(offer.estimate)](const Point& point) {
      if (apart(point) == 0) return together(point);
      double us = 0;
      for (const Estimate& product : products) us += product(point);
      return us;
    };
  }

  [[nodiscard]] Answer offer_for(const Conv& problem, const Device& device) const override {
    const Arrangement arrangement = arrangement_for(problem);
    const auto views = products_for(core_, problem, UnevenTaps::padded, arrangement);
    if (views.empty())
      return Declined("backward-data with both a stride and a dilation is no single product");
    if (!covers_output(problem) && has_epilogue(problem))
      return Declined(
          "a stride above the filter's size leaves pixels that would get no bias or activation");
    Answer answer = core_.offer(views.front().product, device, Operands::windows);
    auto* offer = std::get_if<Offer>(&answer);
    if (offer == nullptr) return answer;
    const Rates rates = rates_of(device);
    if (has_uneven_taps(problem)) offer->add_to_estimate(pass_over_us(problem, Role::c, rates));
    if (in_chunks_) {
      keep_thin_pixels_cached(problem, arrangement, *offer);
      offer_taps_apart(problem, arrangement, device, *offer);
    }
    if (!core_.works_in_vectors()) add_traffic(problem, rates, *offer);
    offer->add_to_estimate(copying_us(problem, arrangement, rates) +
                           lone_channels_us(problem, rates) +
                           (covers_output(problem) ? 0 : pass_over_us(problem, Role::c, rates)));
    return answer;
  }

  // Starts the plan with any copies. An input that is only out of line is copied as it is.
  Locations locate(const Conv& problem, const Arrangement& arrangement, const Call& call,
                   const Device& device, Plan& plan) const {
    const std::int64_t bytes = size_of(problem.type), run = 16 / bytes;
    Locations locations;
    std::vector<PlannedCopy> copies;
    for (const Role role : {Role::a, Role::b, Role::c}) {
      const Part part = part_in(problem, role);
      const bool is_copy = is_prepared(problem, call, role);
      locations[part] = {role, call[role].offset, call.buffers_aligned || is_copy};
      if (is_copy && call.prepared == PreparedAs::regrouped) continue;
      const bool is_out_of_line = in_chunks_ && role != Role::c &&
                                  (!locations[part].aligned || call[role].offset % run != 0);
      if (!is_out_of_line && !arrangement.copies.contains(part)) continue;
      const std::int64_t length = tensor(problem, role).length;
      const Regrouping how = arrangement.copies.contains(part)
                                 ? arrangement.copies.at(part)
                                 : Regrouping{.channels = length, .padded = round_up(length, run)};
      copies.push_back({role, how, plan.reserve_scratch(as_int(how.elements()) * bytes) / bytes});
      locations[part] = {Role::scratch, copies.back().to, true};
    }
    if (!copies.empty()) plan.launches.push_back(regrouping(copies, problem.type, call, device));
    return locations;
  }

  [[nodiscard]] Plan plan_for(const Conv& problem, const Call& call, const Device& device,
                              const Config& config) const override {
    const Arrangement arrangement =
        call.prepared == PreparedAs::regrouped ? in_chunks(problem) : arrangement_for(problem);
    Plan plan;
    const Locations locations = locate(problem, arrangement, call, device, plan);
    if (!covers_output(problem)) plan.launches.push_back(scaling(problem, device));
    // A NaN can be mended afterwards only if it has not taken the place of an old value.
    const bool apart = call.adds_to_convolution || (in_chunks_ && config.at("APART") != 0);
    const UnevenTaps taps = apart ? UnevenTaps::apart : UnevenTaps::padded;
    for (const ImplicitProduct& view : products_for(core_, problem, taps, arrangement)) {
      plan = core_.plan(WindowPlanner(view, locations, device, std::move(plan)), config);
    }
    if (!apart && has_uneven_taps(problem)) plan.launches.push_back(mending(problem, device));
    return plan;
  }

  const gemm::Core& core_;
  bool in_chunks_;
};

}  // namespace

std::shared_ptr<const Family> implicit_family(const gemm::Core& core, Reading reading) {
  return std::make_shared<Implicit>(core, reading);
}

}  // namespace clsweep::conv
