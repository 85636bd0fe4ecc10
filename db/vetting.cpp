#include "db/vetting.hpp"

#include <fmt/core.h>

#include "db/stored_ranges.hpp"
#include "db/winner_index.hpp"
#include "kernels/notation.hpp"
#include "kernels/versions.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_name_bytes = 255;

void require(bool holds, std::string_view field, std::string_view expected) {
  if (!holds) throw InputError(fmt::format("field '{}' must be {}", field, expected));
}

void require_name(std::string_view field, const std::string& text) {
  require(text.size() <= max_name_bytes, field, "at most 255 bytes long");
}

void require_sound(const Origin& origin) {
  constexpr std::int64_t year_9999 = 253'370'764'800;
  require_name("host", origin.host);
  require(origin.at >= 0 && origin.at < year_9999, "at", "a time in seconds since 1970");
}

void require_sound(const Timing& timing) {
  require(timing.time_us >= 1e-3 && timing.time_us <= 1e12, "time_us", "from 0.001 to 10^12");
  require_name("timer", timing.timer);
}

template <typename Kind>
void sift(Vetter& vetter, std::string_view name, std::vector<Kind>& records,
          std::vector<Rejection>& rejected) {
  std::vector<Kind> sound;
  for (std::size_t i = 0; i < records.size(); ++i) {
    try {
      vetter.check(records[i]);
      sound.push_back(std::move(records[i]));
    } catch (const InputError& error) {
      rejected.push_back(
          {fmt::format("{}[{}]: {}", name, i, error.what()), vetter.was_of_other_kernel()});
    }
  }
  records = std::move(sound);
}

}  // namespace

void Vetter::check(Trial& trial) {
  check(trial.subject);
  require_sound(trial.origin);
  if (trial.timing) require_sound(*trial.timing);
  require(trial.attempts >= 0 && trial.attempts <= max_elements, "attempts", "a count");
}

void Vetter::check(Winner& winner) {
  const bool judged = check(winner.subject);
  require_sound(winner.origin);
  require_sound(winner.timing);
  if (judged) winner.kind = kind_;
}

void Vetter::check(const StoredComparison& comparison) {
  of_other_kernel_ = false;
  require_name("first_target", comparison.first_target);
  require_name("second_target", comparison.second_target);
  require_sound(comparison.origin);
  parse_json(comparison.document);
}

void Vetter::check(StoredRange& range) {
  constexpr std::size_t max_parts = 2048;
  of_other_kernel_ = false;
  require_sound(range.origin);
  require(std::ranges::count(targets_, range.target, &Device::target) > 0, "target",
          "among 'targets'");
  require(!range.parts.empty() && range.parts.size() <= max_parts, "parts", "a list of 1 to 2048");
  const auto whole =
      unknown_ == Unknown::passed ? known_range(range.range) : parse_range(range.range);
  if (!whole) return;
  require(!whole->is_single(), "range", "a range, such as gemm m=1..512 n=768 k=768");
  range.range = to_string(*whole);
  for (StoredRange::Part& part : range.parts) {
    const Range own = parse_range(part.range);
    require(own.at(whole->least) == whole->at(whole->least) && whole->box().holds(own.box()),
            "parts", "within the range");
    part.range = to_string(own);
    Subject largest{range.target, to_string(own.largest), part.family, part.family_hash,
                    part.config};
    check(largest);
  }
}

bool Vetter::check(Subject& subject) {
  of_other_kernel_ = false;
  const Family* family = find_family(families_, subject.family);
  if (family == nullptr && unknown_ == Unknown::refused)
    throw InputError(fmt::format("there is no family '{:.100}'", subject.family));
  require_name("family_hash", subject.family_hash);
  of_other_kernel_ = family != nullptr && family->hash() != subject.family_hash;
  const auto device = std::ranges::find(targets_, subject.target, &Device::target);
  require(device != targets_.end(), "target", "among 'targets'");
  if (family == nullptr || (of_other_kernel_ && unknown_ == Unknown::passed)) return false;
  // Records come in order, and a space is slow to make.
  if (auto key = std::tuple(subject.target, subject.problem, family); key != key_) {
    const auto problem = unknown_ == Unknown::passed ? known_problem(subject.problem)
                                                     : parse_problem(subject.problem);
    if (!problem) return false;
    answer_ = family->offer(*problem, *device);
    printed_ = to_string(*problem);
    kind_ = kind_of(*problem);
    key_ = std::move(key);
  }
  subject.problem = printed_;
  const auto* offer = std::get_if<Offer>(&answer_);
  // Another version may have other parameters. The first release's space may differ in any way.
  const auto first = first_release().find(subject.family);
  if (of_other_kernel_ && first != first_release().end() && first->second == subject.family_hash)
    return true;
  const auto objection =
      offer != nullptr ? offer->space.objection(of_other_kernel_ ? offer->fitted(subject.config)
                                                                 : subject.config)
                       : std::get<Declined>(answer_).what();
  if (objection) {
    throw InputError(fmt::format("the config is not in the space of {} for {}: {}", subject.family,
                                 subject.problem, *objection));
  }
  return true;
}

bool is_sound(Winner winner, const Device& device) try {
  require_plausible(device);
  const std::vector targets{device};
  Vetter(targets, built_in_families(), Vetter::Unknown::passed).check(winner);
  return true;
} catch (const InputError&) {
  return false;
}

void require_plausible(const Device& device) {
  constexpr std::size_t max_description_bytes = 64 << 10;
  constexpr std::int64_t most = 1 << 24;
  require(!device.target.empty() && printable(device.target) == device.target &&
              !contains(device.target, "\n"),
          "target", "a line of plain text");
  require_name("target", device.target);
  for (const auto& [name, value] : {std::pair{"compute_units", device.compute_units},
                                    {"max_group_size", device.max_group_size},
                                    {"vector_bytes", device.vector_bytes}}) {
    require(value >= 1 && value <= most, name, "from 1 to 2^24");
  }
  if (to_text(to_json(device)).size() > max_description_bytes) {
    throw InputError("a device's description may take at most 64 KiB");
  }
}

std::vector<Rejection> remove_unsound(Export& contents, const Families& families) {
  std::vector<Rejection> rejected;
  Vetter vetter(contents.targets, families, Vetter::Unknown::refused);
  sift(vetter, "trials", contents.trials, rejected);
  sift(vetter, "winners", contents.winners, rejected);
  sift(vetter, "comparisons", contents.comparisons, rejected);
  sift(vetter, "ranges", contents.ranges, rejected);
  return rejected;
}

}  // namespace clsweep
