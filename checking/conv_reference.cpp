// A large convolution is made of copies of a small one's images, groups and channels, wherever the
// pass does not sum over them. Backward-filter's images are copies too, and are counted.
#include <fmt/core.h>

#include <Eigen/Core>
#include <cstring>
#include <map>

#include "checking/numbers.hpp"
#include "checking/reference.hpp"

namespace clsweep {
namespace {

// Up to this much work, nothing is a copy.
constexpr double small_flops = 2e7;

Conv core_of(Conv p) {
  if (flops(p) <= small_flops) return p;
  constexpr std::int64_t kept_channels = 3;
  const auto kept = [&](std::int64_t channels, bool summed) {
    return summed ? channels / p.groups : std::min(channels / p.groups, kept_channels);
  };
  const std::int64_t groups = std::min<std::int64_t>(p.groups, p.is_depthwise() ? 7 : 2);
  p.c = groups * kept(p.c, p.pass == Pass::forward);
  p.k = groups * kept(p.k, p.pass == Pass::backward_data);
  p.groups = groups;
  p.n = std::min<std::int64_t>(p.n, 2);
  return p;
}

// For each of `count` things, which of the core's `kept` it copies.
std::vector<std::int64_t> copies(std::int64_t count, std::int64_t kept, std::uint64_t salt) {
  std::vector<std::int64_t> originals(count);
  for (std::int64_t i = 0; i < count; ++i) {
    originals[i] = i < kept ? i : static_cast<std::int64_t>(scramble(Role::scale, salt, i) % kept);
  }
  return originals;
}

// The results, from first to last, for which a tap sees the image and not its padding.
std::pair<std::int64_t, std::int64_t> results_within(const Direction& d, std::int64_t tap) {
  const std::int64_t shift = tap * d.dilation - d.pad_before;
  return {ceil_div(std::max<std::int64_t>(-shift, 0), d.stride),
          std::min(d.result(), ceil_div(std::max<std::int64_t>(d.image - shift, 0), d.stride))};
}

class ConvReference final : public Reference {
 public:
  ConvReference(const Conv& problem, const Call& call, Inputs inputs, Scaling scaling)
      : Reference({problem.type, problem.type, problem.activation, terms_of(problem)}, inputs,
                  scaling),
        problem_(problem),
        core_(core_of(problem)),
        call_(call),
        images_(copies(problem.n, core_.n, 0)),
        groups_(copies(problem.groups, core_.groups, 1)),
        inputs_(copies(problem.c / problem.groups, core_.c / core_.groups, 2)),
        outputs_(copies(problem.k / problem.groups, core_.k / core_.groups, 3)) {
    for (const Role role : tensor_roles) {
      auto& values = values_[role];
      values.resize(tensor(core_, role).length);
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = input(role, 0, i);
    }
    if (has_non_finite_inputs()) {
      for (const Role role : {Role::a, Role::b}) scatter_non_finite(role);
    }
    sums_.resize(values_[Role::c].size());
    may_be_nan_.resize(sums_.size());
    for (std::int64_t n = 0; n < core_.n; ++n) {
      for (std::int64_t k = 0; k < core_.k; ++k) {
        for (std::int64_t c = 0; c < core_.c / core_.groups; ++c) add_plane(n, k, c);
      }
    }
  }

  [[nodiscard]] std::vector<std::byte> contents(Role role) const override {
    const std::int64_t size = size_of(problem_.type);
    std::vector<std::byte> bytes(end_of(tensor(problem_, role), call_[role]) * size, poison());
    if (bytes.empty() || (role == Role::c && beta() == 0)) return bytes;
    std::byte* first = &bytes[call_[role].offset * size];
    if (role == Role::bias) {
      const auto& members = problem_.pass == Pass::forward ? outputs_ : inputs_;
      const std::vector<double>& biases = values_.at(role);
      for (std::int64_t i = 0; i < tensor(problem_, role).length; ++i)
        encode(problem_.type, biases[original_channel(i, members, std::ssize(biases))],
               first + i * size);
      return bytes;
    }
    std::vector<std::byte> core(values_.at(role).size() * size);
    for (std::size_t i = 0; i < values_.at(role).size(); ++i)
      encode(problem_.type, values_.at(role)[i], &core[i * size]);

    const Part part = part_in(problem_, role);
    const Extent sizes = sizes_of(problem_, part);
    const std::int64_t whole = strides_of(problem_, part).outer * size;
    std::map<std::int64_t, std::byte*> written;
    for (std::int64_t outer = 0; outer < sizes.outer; ++outer) {
      std::byte* to = first + outer * whole;
      if (const auto [earlier, is_new] = written.emplace(original_outer(part, outer), to);
          !is_new) {
        std::memcpy(to, earlier->second, whole);
        continue;
      }
      each_element(part, outer, [&](std::int64_t index, std::int64_t original) {
        std::copy_n(&core[original * size], size, to + index * size);
        return true;
      });
    }
    return bytes;
  }

  [[nodiscard]] Verdict judge(std::span<const std::byte> output,
                              bool summed_directly) const override {
    const std::int64_t size = size_of(problem_.type);
    const Part part = part_in(problem_, Role::c);
    const std::int64_t offset = call_[Role::c].offset;
    const std::int64_t whole = strides_of(problem_, part).outer;
    const std::int64_t count = sizes_of(problem_, part).outer;
    Verdict verdict{
        .fault = stray_write(output.first(offset * size), -offset) +
                 stray_write(output.subspan((offset + count * whole) * size), count * whole)};
    const auto& expected = expectations(summed_directly);
    std::vector<double> values(whole);
    std::map<std::int64_t, const std::byte*> accepted;
    for (std::int64_t outer = 0; outer < count && verdict.fault.empty(); ++outer) {
      const std::byte* bytes = &output[(offset + outer * whole) * size];
      const auto [earlier, is_new] = accepted.emplace(original_outer(part, outer), bytes);
      if (!is_new && std::memcmp(bytes, earlier->second, whole * size) == 0) continue;
      decode(problem_.type, bytes, values);
      each_element(part, outer, [&](std::int64_t index, std::int64_t original) {
        if (accepts(expected[original], values[index], verdict)) return true;
        verdict.fault =
            mismatch(fmt::format("element {} of {}", outer * whole + index, part_names[part]),
                     values[index], expected[original]);
        return false;
      });
    }
    return verdict;
  }

 private:
  // So few that most of the output stays finite. One in a filter reaches a whole channel.
  void scatter_non_finite(Role role) {
    const Part part = part_in(core_, role);
    const Extent sizes = sizes_of(core_, part);
    const std::int64_t count = part != Part::filter             ? 3 + core_.groups / 2
                               : std::min(core_.c, core_.k) > 2 ? 1
                                                                : 0;
    for (std::int64_t i = 0; i < count; ++i) {
      const auto bits = [&](std::uint64_t salt) { return scramble(role, salt, i + core_.k); };
      const auto plane = static_cast<std::int64_t>(bits(1) % (sizes.outer * sizes.channel));
      const std::int64_t row = plane * sizes.y + place_among(sizes.y, bits(2));
      values_[role][row * sizes.x + place_among(sizes.x, bits(3))] = non_finite(i);
    }
  }

  // A kernel may skip padding or multiply by its zeros. So what a tap would add to may be NaN if
  // the factor that meets the padding is not finite. `first` is the written plane's index.
  void allow_nan(std::int64_t first, std::int64_t tap) {
    const Conv& p = core_;
    const auto [r, s] = std::div(tap, p.x.filter);
    const auto reaches = [](const Direction& d, std::int64_t along, std::int64_t pixel) {
      return (pixel + d.pad_before - along * d.dilation) % d.stride == 0;
    };
    const Extent sizes = sizes_of(p, part_in(p, Role::c));
    for (std::int64_t i = 0; i < sizes.y * sizes.x; ++i) {
      if (p.pass == Pass::backward_filter && i != tap) continue;
      if (p.pass != Pass::backward_data ||
          (reaches(p.y, r, i / sizes.x) && reaches(p.x, s, i % sizes.x)))
        may_be_nan_[first + i] = true;
    }
  }

  [[nodiscard]] std::int64_t original_channel(std::int64_t channel,
                                              const std::vector<std::int64_t>& within_group,
                                              std::int64_t core_channels) const {
    const auto [group, member] = std::div(channel, std::ssize(within_group));
    return groups_[group] * (core_channels / core_.groups) + within_group[member];
  }

  [[nodiscard]] std::int64_t original_outer(Part part, std::int64_t outer) const {
    return part == Part::filter ? original_channel(outer, outputs_, core_.k) : images_[outer];
  }

  // Gives each element's index within one image or filter, and that of its original, which is in
  // NCHW order. Stops when `visit` returns false.
  void each_element(Part part, std::int64_t outer, const auto& visit) const {
    const Extent sizes = sizes_of(problem_, part);
    const std::int64_t pixels = sizes.y * sizes.x;
    std::vector<std::int64_t> planes(sizes.channel);
    for (std::int64_t i = 0; i < sizes.channel; ++i) {
      const std::int64_t channel = part == Part::filter  ? inputs_[i]
                                   : part == Part::image ? original_channel(i, inputs_, core_.c)
                                                         : original_channel(i, outputs_, core_.k);
      planes[i] = (original_outer(part, outer) * sizes_of(core_, part).channel + channel) * pixels;
    }
    const bool nchw = problem_.layout == ImageLayout::nchw;
    for (std::int64_t slow = 0, index = 0; slow < (nchw ? sizes.channel : pixels); ++slow) {
      for (std::int64_t fast = 0; fast < (nchw ? pixels : sizes.channel); ++fast) {
        if (!visit(index++, nchw ? planes[slow] + fast : planes[fast] + slow)) return;
      }
    }
  }

  // All terms that join one image's input channel `c` of the group with its output channel `k`.
  void add_plane(std::int64_t n, std::int64_t k, std::int64_t c) {
    using Row = Eigen::Map<Eigen::ArrayXd, 0, Eigen::InnerStride<>>;
    const Conv& p = core_;
    const auto plane = [&](Part part, std::int64_t outer, std::int64_t channel) {
      const Extent sizes = sizes_of(p, part);
      auto& values = role_of(p, part) == Role::c ? sums_ : values_[role_of(p, part)];
      return &values[(outer * sizes.channel + channel) * sizes.y * sizes.x];
    };
    double* image = plane(Part::image, n, k / (p.k / p.groups) * (p.c / p.groups) + c);
    double* filter = plane(Part::filter, k, c);
    double* result = plane(Part::result, n, k);
    const auto times = static_cast<double>(std::ranges::count(images_, n));
    const double* written = p.pass == Pass::forward         ? result
                            : p.pass == Pass::backward_data ? image
                                                            : filter;
    const bool non_finite_gradient =
        has_non_finite_inputs() && p.pass == Pass::backward_filter &&
        !Eigen::Map<Eigen::ArrayXd>(result, p.y.result() * p.x.result()).allFinite();
    for (std::int64_t tap = 0; tap < p.y.filter * p.x.filter; ++tap) {
      if (p.pass == Pass::backward_filter ? non_finite_gradient : !std::isfinite(filter[tap]))
        allow_nan(written - sums_.data(), tap);
      const auto [r, s] = std::div(tap, p.x.filter);
      const auto [top, bottom] = results_within(p.y, r);
      const auto [left, right] = results_within(p.x, s);
      for (std::int64_t row = top; row < bottom && left < right; ++row) {
        const std::int64_t y = row * p.y.stride + r * p.y.dilation - p.y.pad_before;
        const std::int64_t x = left * p.x.stride + s * p.x.dilation - p.x.pad_before;
        Row seen(image + y * p.x.image + x, right - left, Eigen::InnerStride<>(p.x.stride));
        Eigen::Map<Eigen::ArrayXd> results(result + row * p.x.result() + left, right - left);
        if (p.pass == Pass::forward) results += filter[tap] * seen;
        if (p.pass == Pass::backward_data) seen += filter[tap] * results;
        if (p.pass == Pass::backward_filter) filter[tap] += times * (seen * results).sum();
      }
    }
  }

  [[nodiscard]] const std::vector<Expected>& expectations(bool summed_directly) const {
    std::vector<Expected>& all = expected_.at(summed_directly ? 1 : 0);
    if (!all.empty()) return all;
    const auto terms = static_cast<double>(terms_of(problem_));
    const std::int64_t copies_of_an_image =
        problem_.pass == Pass::backward_filter ? problem_.n / core_.n : 1;
    const double typical_sum = typical_term() * std::sqrt(terms * copies_of_an_image);
    // Winograd's transforms multiply by up to 100 and subtract again.
    const double winograd_error =
        unit_roundoff(Type::f32) * (800 + 8 * std::sqrt(terms)) * typical_sum;
    const Extent written = sizes_of(core_, part_in(core_, Role::c));
    const std::int64_t pixels = written.y * written.x;
    for (std::int64_t i = 0; i < std::ssize(sums_); ++i) {
      const double error =
          summed_directly ? error_of_direct_sum(sums_[i], 2 * typical_sum) : winograd_error;
      all.push_back(finish(sums_[i], error, values_.at(Role::c)[i],
                           core_.bias ? values_.at(Role::bias)[i / pixels % written.channel] : 0));
      if (may_be_nan_[i]) all.back().may_be_nan = true;
    }
    return all;
  }

  Conv problem_;
  Conv core_;
  Call call_;
  std::vector<std::int64_t> images_;
  std::vector<std::int64_t> groups_;
  std::vector<std::int64_t> inputs_;  // of one group, as are the outputs
  std::vector<std::int64_t> outputs_;
  std::map<Role, std::vector<double>> values_;  // the core's
  std::vector<double> sums_;
  std::vector<bool> may_be_nan_;
  mutable std::array<std::vector<Expected>, 2> expected_;
};

}  // namespace

std::unique_ptr<Reference> make_conv_reference(const Conv& problem, const Call& call, Inputs inputs,
                                               Scaling scaling) {
  return std::make_unique<ConvReference>(problem, call, inputs, scaling);
}

}  // namespace clsweep
