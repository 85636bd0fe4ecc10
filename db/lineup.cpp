#include "db/lineup.hpp"

#include <numeric>

#include "db/lending.hpp"
#include "db/proofs.hpp"
#include "db/range_ranking.hpp"
#include "db/ranking.hpp"
#include "db/serving.hpp"
#include "db/verdicts.hpp"
#include "db/winner_index.hpp"

namespace clsweep {

std::vector<Choice> Lineup::choices_for(const Problem& problem) const {
  if (problem == largest) return choices;
  const auto shares_the_copy = [&](const Choice& choice) {
    return copy_for(choice, largest) == copy;
  };
  std::vector<Choice> found;
  for (const auto& [sizes, choice] : stretches) {
    if (!found.empty() || !sizes.holds(sizes_of(problem)) || !shares_the_copy(choice)) continue;
    if (auto ours = adopted(choice, device, problem)) found.push_back(std::move(*ours));
  }

  const auto offers = offers_for(built_in_families(), problem, device);
  std::vector<FamilyOffer> at_home;
  std::multimap<double, Choice> by_score;
  for (const auto& [family, offer] : offers) {
    if (offer.is_last_resort || !trusted.contains(family->name())) continue;
    by_score.emplace(gain_of_tuning * offer.default_us / best_default_us(offers),
                     Choice{family->name(), family->hash(), offer.default_config});
  }
  for (const Choice& own : choices) {
    const auto entry =
        std::ranges::find(offers, own.family, [](const auto& e) { return e.family->name(); });
    const bool is_trusted = trusted.contains(own.family);
    if (entry == offers.end() ||
        (own.match == Match::by_default && (is_trusted || entry->offer.is_last_resort)))
      continue;
    if (at_home.empty()) at_home = offers_for(built_in_families(), largest, device);
    const Choice lent{own.family, own.family_hash,
                      is_trusted ? refitted(entry->offer, own.config) : own.config,
                      std::max(own.match, Match::nearest)};
    if (entry->offer.space.objection(lent.config)) continue;
    const Rating rating = Rating::of(offers, lent.family, lent.config);
    // The others lost to the first on the plan's own problem.
    by_score.emplace(&own == &choices.front()
                         ? rating.score_beside(Rating::of(at_home, own.family, own.config))
                         : gain_of_tuning * rating.over_all,
                     lent);
  }
  for (auto& entry : by_score) found.push_back(std::move(entry.second));
  std::ranges::stable_partition(found, shares_the_copy);
  for (Choice own : choices) {
    own.match = std::max(own.match, Match::nearest);
    own.range.clear();
    found.push_back(std::move(own));
  }
  return found;
}

bool Lineup::chooses_as(const Lineup& other) const {
  const auto same_stretch = [](const Stretch& a, const Stretch& b) {
    return a.sizes == b.sizes && same_choice(a.choice, b.choice);
  };
  return device.probed == other.device.probed && trusted == other.trusted && copy == other.copy &&
         std::ranges::equal(choices, other.choices, same_choice) &&
         std::ranges::equal(stretches, other.stretches, same_stretch);
}

std::vector<Problem> likely_calls(const Problem& largest, std::vector<Problem> tuned) {
  constexpr std::size_t most = 32;
  const auto sizes_that_differ = [&](const Problem& problem) {
    const Sizes own = sizes_of(problem);
    return std::inner_product(own.begin(), own.end(), sizes_of(largest).begin(), 0, std::plus(),
                              std::not_equal_to());
  };
  std::erase_if(tuned, [&](const Problem& problem) {
    return sizes_that_differ(problem) == 0 || sizes_that_differ(problem) > 2;
  });
  std::ranges::stable_sort(tuned, {}, sizes_that_differ);
  tuned.resize(std::min(tuned.size(), most));
  for (Problem& problem : tuned) problem = with_sizes(largest, sizes_of(problem));
  return tuned;
}

std::set<std::string> spotless_families(const Store& store, const Families& families,
                                        const Device& device, std::optional<Type> type) {
  std::set<std::string> names;
  for (const auto& family : families) {
    const bool trusted =
        type ? is_trusted(store, device, *family, *type) : is_trusted(store, device, *family);
    if (trusted && !has_verdicts(store, device.target, family->name()))
      names.insert(family->name());
  }
  return names;
}

Lineup lineup_for(const Store& store, const Families& families, const Device& device,
                  const Problem& largest, std::vector<Choice> choices) {
  Lineup lineup{.largest = largest, .choices = std::move(choices)};
  lineup.copy = copy_for(lineup.choices.front(), largest);
  store.transaction(sqlite::Access::read, [&] {
    lineup.device = calibrated(store, device);
    for (const Problem& problem : likely_calls(
             largest, WinnerIndex::of(store).smaller_than(store, device.target, largest))) {
      Choice choice = rank(store, families, device, problem).choices.front();
      lineup.stretches.push_back({Range::of(problem).box(), std::move(choice)});
    }
    std::ranges::move(tuned_parts_within(store, families, device, {largest, {1, 1, 1, 1}}),
                      std::back_inserter(lineup.stretches));
    lineup.trusted = spotless_families(store, families, device, type_of(largest));
  });
  return lineup;
}

}  // namespace clsweep
