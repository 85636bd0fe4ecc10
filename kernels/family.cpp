#include "kernels/family.hpp"

#include <fmt/core.h>

#include "kernels/fingerprint.hpp"
#include "kernels/launches.hpp"
#include "kernels/versions.hpp"
#include "kernels/workarounds.hpp"
#include "os/system.hpp"

namespace clsweep {

const std::string& Family::hash() const {
  std::call_once(hashed_, [&] {
    if (!hash_.empty()) return;
    const Versions known = parse_versions(built_fingerprints());
    hash_ = version_of(name_, known.contains(name_) ? known.at(name_) : fingerprint_of(*this));
  });
  return hash_;
}

bool Family::inherits_from(std::string_view other_hash) const {
  return built_in() && (portable() || proof_in(other_hash) == proof_in(hash()));
}

Answer Family::offer(const Problem& problem, const Device& device) const {
  Answer answer = make_offer(problem, device);
  auto* offer = std::get_if<Offer>(&answer);
  if (offer == nullptr) return answer;
  if (offer->default_config.empty() && !offer->menu.empty() && !offer->choose_from_menu())
    return Declined("the device's work-groups or its local memory are too small");
  offer->default_us = offer->estimate_of(offer->default_config);
  return answer;
}

void Family::require_in_space(const Problem& problem, const Device& device,
                              const Config& config) const {
  const auto answer = make_offer(problem, device);
  if (const auto* declined = std::get_if<Declined>(&answer)) throw Declined(*declined);
  if (const auto objection = std::get<Offer>(answer).space.objection(config)) {
    throw Declined(*objection);
  }
}

void Family::finish(Plan& plan, const Call& limits, const Device& device) const {
  const auto require_within = [](std::int64_t bytes, std::int64_t limit) {
    if (bytes <= limit) return;
    throw Declined(
        fmt::format("it needs {} bytes of scratch memory, and the limit is {}", bytes, limit));
  };
  require_within(plan.scratch_bytes + plan.image_bytes(), limits.scratch_limit);
  require_within(plan.scratch_bytes,
                 std::min(limits.scratch_buffer_limit, device.max_buffer_bytes));
  if (built_in()) adapt(plan, device);
}

Plan Family::plan(const Problem& problem, const Call& call, const Device& device,
                  const Config& config) const {
  require_in_space(problem, device, config);
  if (call.direct_sums_only && !sums_directly()) throw Declined("the call forbids it");
  if (call.prepared > PreparedAs::given && !reads(call.prepared))
    throw Declined("it cannot read the prepared copy");
  Plan result = make_plan(problem, call, device, config);
  finish(result, call, device);
  return result;
}

PreparedAs Family::prepared_as(const Problem& problem, const Config& config) const {
  return built_in() && constant_of(problem) ? ours().wanted_copy(problem, config)
                                            : PreparedAs::nothing;
}

std::optional<Preparation> Family::preparation(const Problem& problem, const Call& call,
                                               const Device& device, const Config& config) const {
  if (!built_in() || !constant_of(problem) || call.prepared != PreparedAs::nothing)
    return std::nullopt;
  require_in_space(problem, device, config);
  const PreparedAs copy = wanted_copy(problem, config);
  Preparation result = copy == PreparedAs::given ? copy_as_given(problem, call, device)
                                                 : make_copy(problem, call, device, copy);
  result.call.prepared = copy;
  result.call.prepared_bytes = result.plan.scratch_bytes + result.plan.image_bytes();
  finish(result.plan, Call(), device);
  return result;
}

Preparation copy_as_given(const Problem& problem, const Call& call, const Device& device) {
  const Role role = constant_of(problem).value();
  const Tensor shape = tensor(problem, role);
  Preparation result{.call = call, .type = shape.type};
  result.call[role].offset = 0;
  const std::int64_t elements = end_of(shape, result.call[role]);
  const std::int64_t group_size = helper_group_size(device);
  result.plan.reserve_scratch(bytes_of(shape.type, elements));
  result.plan.launches.push_back(
      {.program = {type_definitions(shape.type, shape.type) + program_from({"common/copy.cl"})},
       .kernel = "copy",
       .groups = ceil_div(elements, group_size),
       .group_size = group_size,
       .arguments = {role, OffsetOf{role}, Role::scratch, as_int(elements)}});
  return result;
}

Families with_built_in(const Families& own) {
  Families all = built_in_families();
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

const Family* find_family(const Families& families, std::string_view name) {
  const auto found = std::ranges::find(families, name, &Family::name);
  return found == families.end() ? nullptr : found->get();
}

bool goes_by(std::string_view family, std::string_view name) {
  return family == name || family.substr(0, family.find('-')) == name;
}

bool may_be_default(const Family& family, const Device& device, bool proved) {
  if (!family.portable() && os::environment(matrix_defaults_variable) == "0") return false;
  return family.trust_on(device) >= (proved ? Trust::once_proved : Trust::always);
}

std::vector<FamilyOffer> offers_for(const Families& families, const Problem& problem,
                                    const Device& device) {
  std::vector<FamilyOffer> offers;
  for (const auto& family : families) {
    auto answer = family->offer(problem, device);
    if (auto* offer = std::get_if<Offer>(&answer)) {
      offers.push_back({family.get(), std::move(*offer)});
    }
  }
  std::ranges::stable_sort(offers, {}, [](const FamilyOffer& entry) {
    return std::pair(entry.offer.is_last_resort, entry.offer.default_us);
  });
  return offers;
}

}  // namespace clsweep
