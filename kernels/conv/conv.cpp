#include "kernels/conv/conv.hpp"

#include <fmt/core.h>

#include "os/error.hpp"

namespace clsweep {
namespace {

// For each pass, the parts in the roles A, B and C.
constexpr std::array<std::array<Part, 3>, 3> parts{{{Part::image, Part::filter, Part::result},
                                                    {Part::result, Part::filter, Part::image},
                                                    {Part::result, Part::image, Part::filter}}};

void validate(const Direction& direction, std::string_view image_key, std::string_view filter_key) {
  require_at_least(image_key, direction.image, 1);
  require_at_least(filter_key, direction.filter, 1);
  require_at_least("stride", direction.stride, 1);
  require_at_least("dilation", direction.dilation, 1);
  require_at_least("pad", direction.pad_before, 0);
  require_at_least("pad", direction.pad_after, 0);
  if (direction.padded() + direction.stride > max_elements) {
    throw InputError(fmt::format("{} with pad and stride is above {}", image_key, max_elements));
  }
  if (direction.reach() > direction.padded()) {
    throw InputError(fmt::format("{}={} with dilation={} spans {}, but {}={} with pad is only {}",
                                 filter_key, direction.filter, direction.dilation,
                                 direction.reach(), image_key, direction.image,
                                 direction.padded()));
  }
}

// The same filter over a small image that is not square.
Conv resized(Conv problem, std::int64_t channels, std::int64_t side) {
  const bool depthwise = problem.is_depthwise() && problem.groups > 1;
  problem.n = 3;
  problem.groups = depthwise ? round_up(channels, 4) : std::min<std::int64_t>(problem.groups, 2);
  problem.c = problem.groups * (depthwise ? 1 : channels);
  problem.k = problem.groups * (depthwise ? 1 : channels + alignment_period);
  for (Direction* d : {&problem.y, &problem.x}) {
    d->image = std::max<std::int64_t>(d->reach() - d->pad_before - d->pad_after, 1) + side;
    side += 4;
  }
  return problem;
}

}  // namespace

Part part_in(const Conv& problem, Role role) {
  return parts.at(static_cast<std::size_t>(problem.pass)).at(static_cast<std::size_t>(role));
}

Role role_of(const Conv& problem, Part part) {
  const auto& row = parts.at(static_cast<std::size_t>(problem.pass));
  return static_cast<Role>(std::ranges::find(row, part) - row.begin());
}

Extent sizes_of(const Conv& problem, Part part) {
  if (part == Part::image) return {problem.n, problem.c, problem.y.image, problem.x.image};
  if (part == Part::result) return {problem.n, problem.k, problem.y.result(), problem.x.result()};
  return {problem.k, problem.c / problem.groups, problem.y.filter, problem.x.filter};
}

Extent strides_of(const Conv& problem, Part part) {
  const auto [outer, channels, height, width] = sizes_of(problem, part);
  const std::int64_t whole = channels * height * width;
  if (problem.layout == ImageLayout::nchw) return {whole, height * width, width, 1};
  return {whole, 1, width * channels, channels};
}

std::int64_t offset_of(const Extent& step, const Extent& strides) {
  return step.outer * strides.outer + step.channel * strides.channel + step.y * strides.y +
         step.x * strides.x;
}

std::int64_t terms_of(const Conv& problem) {
  if (problem.pass == Pass::backward_filter)
    return problem.n * problem.y.result() * problem.x.result();
  const std::int64_t channels = problem.pass == Pass::forward ? problem.c : problem.k;
  return channels / problem.groups * problem.y.filter * problem.x.filter;
}

void validate(const Conv& problem) {
  for (const auto& [key, size] : {std::pair{"n", problem.n},
                                  {"c", problem.c},
                                  {"k", problem.k},
                                  {"groups", problem.groups}}) {
    require_at_least(key, size, 1);
  }
  validate(problem.y, "h", "r");
  validate(problem.x, "w", "s");
  if (problem.c % problem.groups != 0 || problem.k % problem.groups != 0) {
    throw InputError(
        fmt::format("groups={} must divide c={} and k={}", problem.groups, problem.c, problem.k));
  }
  if (sum_type(problem.type) != Type::f32 || problem.type == Type::i32) {
    throw InputError(fmt::format("type={} is not for conv, which takes f32, tf32, f16 and bf16",
                                 type_names[problem.type]));
  }
  if (problem.pass == Pass::backward_filter && has_epilogue(problem)) {
    throw InputError(
        fmt::format("key '{}' is only for pass=fwd and bwd-data", problem.bias ? "bias" : "act"));
  }
  if (problem.constant_filter && problem.pass == Pass::backward_filter)
    throw InputError("const=filter is not for pass=bwd-filter, which writes the filter's gradient");
  for (const Part part : parts.front()) {
    const auto [outer, channels, height, width] = sizes_of(problem, part);
    require_indexable(part_names[part],
                      Tensor{problem.type, outer, channels, height * width}.elements());
  }
}

Tensor tensor(const Conv& problem, Role role) {
  if (role == Role::scale) return {Type::f32, 0, 1, 1, {"scale", role_names[role]}};
  if (role == Role::bias) {
    const std::int64_t channels = problem.pass == Pass::backward_data ? problem.c : problem.k;
    return {problem.type, problem.bias ? 1 : 0, 1, channels, {"bias", role_names[role]}};
  }
  // Not a, b and c, since c is the number of channels.
  constexpr Names<Part, 3> keys{{"input", "filter", "output"}};
  const Part part = part_in(problem, role);
  const auto [outer, channels, height, width] = sizes_of(problem, part);
  return {problem.type,
          1,
          1,
          outer * channels * height * width,
          {.key = keys[part],
           .name = part_names[part],
           .written = role == Role::c,
           .constant = part == Part::filter && problem.constant_filter}};
}

double flops(const Conv& problem) {
  Conv forward = problem;
  forward.pass = Pass::forward;
  return 2 * tensor(forward, Role::c).elements() * static_cast<double>(terms_of(forward));
}

std::vector<Conv> with_each_constant(const Conv& problem) {
  std::vector<Conv> all(problem.pass == Pass::backward_filter ? 1 : 2, problem);
  all.back().constant_filter = true;
  all.front().constant_filter = false;
  return all;
}

std::vector<Conv> backward_passes(const Conv& problem) {
  if (problem.pass != Pass::forward) return {};
  Conv data = problem;
  data.bias = data.constant_filter = false;
  data.activation = Activation::none;
  Conv filter = data;
  data.pass = Pass::backward_data;
  filter.pass = Pass::backward_filter;
  return {data, filter};
}

Features features(const Conv& problem) {
  constexpr double max_doublings = 4;
  const Conv& p = problem;
  Features all;
  // No config is a guide to another pass or layout, or between depthwise layers and others.
  all.add(
      4 * static_cast<int>(p.pass) + 2 * static_cast<int>(p.layout) + (p.is_depthwise() ? 1 : 0),
      100, 0);
  all.add_size(p.c / p.groups, 0.5, max_doublings);
  all.add_size(p.k / p.groups, 0.5, max_doublings);
  all.add_size(p.n * p.y.result() * p.x.result() * p.groups, 0.5, 2 * max_doublings);
  all.add_size(p.x.image, 0.25);
  all.add_size(p.y.filter * p.x.filter, 1.0 / 3);
  all.add_size(p.y.stride * p.x.stride, 0.5);
  all.epilogue = 2 * static_cast<std::int64_t>(p.activation) + (p.bias ? 1 : 0);
  return all;
}

std::optional<Conv> halved(Conv problem) {
  if (problem.n == 1) return std::nullopt;
  problem.n /= 2;
  return problem;
}

std::vector<Awkward<Conv>> awkward_problems(const Conv& problem) {
  return {{resized(problem, 19, 10), false}, {resized(problem, 24, 11), true}};
}

Conv round_problem(const Conv& problem) { return resized(problem, 48, 15); }

}  // namespace clsweep
