#include "db/range_ranking.hpp"

#include "db/former_targets.hpp"
#include "db/ranking.hpp"
#include "db/verdicts.hpp"
#include "db/winner_index.hpp"
#include "kernels/notation.hpp"

namespace clsweep {
namespace {

constexpr std::size_t cells_sampled = 96;

// Those of the asker's kernels first, then those with its value of const, and then the latest.
std::vector<const Result*> stored_in_order(const Store& store, const Families& families,
                                           const std::string& target,
                                           const std::optional<Problem>& like) {
  const auto& ranges = WinnerIndex::of(store).facts(store, target).ranges;
  std::vector<const Result*> found;
  if (ranges.empty()) return found;
  auto [next, end] =
      like ? ranges.equal_range(form_of(*like)) : std::pair(ranges.begin(), ranges.end());
  for (; next != end; ++next) found.push_back(&next->second);
  const auto is_current = [&](const Stretch& part) {
    const Family* family = find_family(families, part.choice.family);
    return family != nullptr && family->hash() == part.choice.family_hash;
  };
  std::ranges::stable_sort(found, std::greater(), [&](const Result* range) {
    return std::pair(std::ranges::all_of(range->parts, is_current),
                     like && constant_of(*like) == constant_of(range->problem));
  });
  return found;
}

std::int64_t programs_in(const Result& range, const Families& families, const Device& device) {
  std::set<std::string> keys;
  for (const auto& [sizes, choice] : range.parts) {
    keys.merge(program_keys(*find_family(families, choice.family), device,
                            with_sizes(range.problem, sizes.most), choice.config));
  }
  return std::ssize(keys);
}

// The parts within a box that may run, as rank() would give them.
std::vector<Stretch> vetted_parts(const Store& store, const Families& families, Device device,
                                  const Result& stored, const Box& within) {
  device.target = stored_target_of(store, device);
  std::map<std::string, bool> has_failures;
  std::vector<Stretch> parts;
  for (auto [sizes, choice] : stored.parts) {
    const auto shared = sizes.shared_with(within);
    const Family* family = find_family(families, choice.family);
    if (!shared || family == nullptr) continue;
    const auto [known, is_new] = has_failures.try_emplace(choice.family);
    if (is_new) known->second = !store.versions_with_failures(device.target, choice.family).empty();
    // Vetting is slow beside the rest, and most parts need none.
    if (known->second || family->hash() != choice.family_hash) {
      auto vetted =
          vetted_choice(store, *family, device, with_sizes(stored.problem, shared->most), choice);
      if (!vetted) continue;
      choice = std::move(*vetted);
    }
    parts.push_back({*shared, std::move(choice)});
  }
  return parts;
}

std::vector<Stretch> sampled_parts(const Store& store, const Families& families,
                                   const Device& device, const Range& range) {
  const Cells cells(range.box(), cells_sampled);
  std::vector<Choice> choices;
  Cells::Labels labels;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    Choice choice = rank(store, families, device, range.at(cells[i].most)).choices.front();
    // A winner's own size may be one of many in its cell.
    if (cells[i].count() > 1) choice.match = std::max(choice.match, Match::nearest);
    choice.timing.reset();
    const auto known = std::ranges::find_if(choices, std::bind_front(same_choice, choice));
    labels.emplace_back(known - choices.begin());
    if (known == choices.end()) choices.push_back(std::move(choice));
  }
  std::vector<Stretch> parts;
  for (const auto& [box, label] : cells.joined(labels)) parts.push_back({box, choices[label]});
  return parts;
}

// Its largest size's choice is that of its part, even if that size has a winner of its own.
Result with_parts(const Store& store, const Families& families, const Device& device,
                  const Range& range, std::vector<Stretch> parts) {
  Result result = rank(store, families, device, range.largest);
  for (Choice& choice : result.choices) choice.timing.reset();
  for (const auto& [sizes, choice] : parts) {
    if (sizes.most != sizes_of(range.largest)) continue;
    std::erase_if(result.choices, [&, &first = choice](const Choice& other) {
      return other.family == first.family;
    });
    result.choices.insert(result.choices.begin(), choice);
  }
  result.least = range.least;
  result.parts = std::move(parts);
  result.due = std::ranges::any_of(result.parts, [](const Stretch& part) {
    return part.choice.inherited && !part.choice.range.empty();
  });
  return result;
}

}  // namespace

std::vector<Choice> range_parts_for(const Store& store, const Families& families,
                                    const std::string& target, const Problem& problem) {
  std::vector<Choice> found;
  const Sizes wanted = sizes_of(problem);
  for (const Result* range : stored_in_order(store, families, target, problem)) {
    for (const auto& [sizes, choice] : range->parts) {
      if (sizes.holds(wanted)) found.push_back(choice);
    }
  }
  return found;
}

std::vector<Stretch> tuned_parts_within(const Store& store, const Families& families,
                                        const Device& device, const Range& range) {
  std::vector<Stretch> parts;
  store.transaction(sqlite::Access::read, [&] {
    for (const Result* stored :
         stored_in_order(store, families, stored_target_of(store, device), range.largest)) {
      std::ranges::move(vetted_parts(store, families, device, *stored, range.box()),
                        std::back_inserter(parts));
    }
  });
  return parts;
}

std::vector<Result> tuned_ranges(const Store& store, const Families& families,
                                 const Device& device) {
  std::vector<Result> results;
  store.transaction(sqlite::Access::read, [&] {
    std::set<Range> listed;
    for (const Result* stored :
         stored_in_order(store, families, stored_target_of(store, device), std::nullopt)) {
      const Range range = stored->range();
      auto parts = vetted_parts(store, families, device, *stored, range.box());
      if (parts.empty() || !listed.insert(range).second) continue;
      try {
        Result& result =
            results.emplace_back(with_parts(store, families, device, range, std::move(parts)));
        result.programs = programs_in(result, families, device);
      } catch (const Declined&) {
        continue;
      }
    }
  });
  return results;
}

Result rank(const Store& store, const Families& families, const Device& device,
            const Range& range) {
  if (range.is_single()) return rank(store, families, device, range.largest);
  Result result;
  store.transaction(sqlite::Access::read, [&] {
    // They are the answer only if one range gives them all, and leaves no size out.
    std::vector<Stretch> parts = tuned_parts_within(store, families, device, range);
    double covered = 0;
    std::erase_if(
        parts, [&, first = parts.empty() ? "" : parts.front().choice.range](const Stretch& part) {
          if (part.choice.range != first || covered == range.box().count()) return true;
          covered += part.sizes.count();
          return false;
        });
    if (covered != range.box().count()) parts = sampled_parts(store, families, device, range);
    result = with_parts(store, families, device, range, std::move(parts));
  });
  result.programs = programs_in(result, families, device);
  return result;
}

bool is_tuned(const Store& store, const Families& families, const Device& device,
              const Range& range) try {
  // Most are not, and a whole ranking is slow.
  if (tuned_parts_within(store, families, device, range).empty())
    return range.is_single() && exact_result(store, families, device, to_string(range));
  return rank(store, families, device, range).is_tuned();
} catch (const Declined&) {
  return false;
}

}  // namespace clsweep
