#include "db/ranking.hpp"

#include <fmt/core.h>

#include "db/former_targets.hpp"
#include "db/lending.hpp"
#include "db/proofs.hpp"
#include "db/range_ranking.hpp"
#include "db/verdicts.hpp"
#include "db/winner_index.hpp"
#include "kernels/notation.hpp"

namespace clsweep {
namespace {

// Up to this distance, a neighbour's config serves even where a sweep would not have tried it.
constexpr double close_distance = 1.5;
// Of one family's winners on one target. If none of these serves, one further away is no guide.
constexpr int neighbours_considered = 64;
// How much further away a winner of another version of the kernel counts.
constexpr double other_version_distance = 0.5;
// Of those that may serve, the model chooses among this many.
constexpr int neighbours_compared = 3;
// Of two that the model rates alike, the nearer serves.
constexpr double doubt_a_distance = 0.01;
constexpr int neighbours_to_start_from = 16;

using Neighbour = WinnerIndex::Neighbour;

// A target whose winners may be borrowed, and how much further away they count.
struct Lender {
  std::string target;
  double remoteness = 0;
};

std::vector<Lender> relatives(const Store& store, const Device& device) {
  std::vector<Lender> found;
  for (const Device& other : store.targets()) {
    const int kin = kinship(device, other);
    if (other.target != device.target && kin > 0) found.push_back({other.target, 1.0 / kin});
  }
  return found;
}

// Nothing unless the winner may run here today.
std::optional<Choice> choice_from(const Store& store, const FamilyOffer& entry,
                                  const Device& device, const Problem& problem, const Subject& won,
                                  Match match) {
  const Family& family = *entry.family;
  const bool current = won.family_hash == family.hash();
  if (!current && !family.inherits_from(won.family_hash)) return std::nullopt;
  // Only the release that has a foreign family can judge its configs.
  Config config = current || family.foreign() ? won.config : entry.offer.completed(won.config);
  if (!family.foreign() && entry.offer.space.objection(config)) return std::nullopt;
  const auto counts = [&](const Trial& failure) {
    return !family.foreign() || !current || failure.subject.family_hash == won.family_hash;
  };
  if (std::ranges::any_of(verdicts_against(store, entry, device, problem, config), counts))
    return std::nullopt;
  return Choice{.family = family.name(),
                .family_hash = family.hash(),
                .config = std::move(config),
                .match = current ? match : Match::related,
                .inherited = !current && won.target == device.target};
}

class Ranking {
 public:
  Ranking(const Store& store, const Families& families, const Device& device,
          const Problem& problem)
      : store_(store),
        families_(families),
        device_(device),
        problem_(problem),
        offers_(offers_for(families, problem, device)) {}

  Result result() && { return {device_.id, device_.target, problem_, std::move(choices_), due_}; }

  // A user's own family must not hide what libclsweep can run.
  [[nodiscard]] bool suits_the_library() const {
    return std::ranges::any_of(offers_, [&](const FamilyOffer& entry) {
      return entry.family->built_in() && has_choice(entry.family->name());
    });
  }

  // Its own winners, or else those that it has with another value of the key const.
  void add_own() {
    add_winners_of(to_string(problem_));
    for (const Problem& twin : with_each_constant(problem_)) {
      if (!choices_.empty() || twin == problem_) continue;
      // They were not timed as a constant operand would be, so they serve one as neighbours do.
      const bool as_neighbours = constant_of(problem_).has_value();
      add_winners_of(to_string(twin), as_neighbours);
      if (!as_neighbours) continue;
      for (Choice& choice : choices_) {
        choice.match = std::max(choice.match, Match::nearest);
        choice.timing.reset();
      }
    }
  }

  void add_from_range() {
    for (const Choice& part : range_parts_for(store_, families_, device_.target, problem_)) {
      const Family* family = find_family(families_, part.family);
      auto choice = family == nullptr ? std::nullopt
                                      : vetted_choice(store_, *family, device_, problem_, part);
      if (!choice) continue;
      due_ = due_ || choice->inherited;
      return choices_.push_back(std::move(*choice));
    }
  }

  // Returns whether one is of a built-in family.
  bool guess_from(const std::vector<Lender>& lenders, Match match) {
    WinnerIndex& index = WinnerIndex::of(store_);
    bool found = false;
    for (const Lender& lender : lenders) {
      nearest_current_.clear();
      const auto known = index.versions(store_, lender.target, problem_);
      std::vector versions(known.begin(), known.end());
      std::ranges::stable_partition(versions, [&](const auto& version) {
        return offer_of(version.first) && offer_of(version.first)->family->hash() == version.second;
      });
      for (const auto& version : versions) {
        const FamilyOffer* entry = offer_of(version.first);
        if (entry == nullptr || (match == Match::related && !entry->family->portable())) continue;
        if (guess_from(index, lender, version, *entry, match) && entry->family->built_in())
          found = true;
      }
    }
    return found;
  }

  void guess_defaults() {
    std::vector<const FamilyOffer*> open;
    bool any_withheld = false;
    for (const FamilyOffer& entry : offers_) {
      if (!is_trusted(store_, device_, *entry.family, type_of(problem_)) ||
          has_choice(entry.family->name()))
        continue;
      const bool withheld =
          !verdicts_against(store_, entry, device_, problem_, entry.offer.default_config).empty();
      any_withheld = any_withheld || withheld;
      if (!withheld) open.push_back(&entry);
    }
    // Another release drops a default that is not its own, and would then take a slower family's.
    // So the list ends where it would mix the two, and that release goes on with its own defaults,
    // unless it must be kept from one that has failed.
    for (const FamilyOffer* entry : open) {
      const Family& family = *entry->family;
      if (!any_withheld && family.foreign() != open.front()->family->foreign()) break;
      const bool is_rated = entry->offer.default_us != unknown_us && !entry->offer.is_last_resort;
      guesses_.emplace(is_rated
                           ? gain_of_tuning * entry->offer.default_us / best_default_us(offers_)
                           : unknown_us,
                       Choice{family.name(), (any_withheld ? family : family.ours()).hash(),
                              entry->offer.default_config});
    }
  }

  void add_guesses() {
    for (auto& [score, guess] : guesses_) {
      // The first release's library takes no default on matrix units, so it needs the winner too.
      const auto stands_for_it = [&, &wanted = guess](const Choice& choice) {
        return choice.family == wanted.family &&
               (choice.match != Match::by_default || offer_of(wanted.family)->family->portable());
      };
      if (std::ranges::none_of(choices_, stands_for_it)) choices_.push_back(std::move(guess));
    }
  }

 private:
  using Standing = std::pair<Winner, Choice>;

  void add_winners_of(const std::string& text, bool general_only = false) {
    const auto winners = store_.winners({.target = device_.target, .problem = text});
    std::map<const Family*, Standing> best;
    take_best(winners, best);
    const auto may_have_lost_one = [&](const FamilyOffer& entry) {
      return !best.contains(entry.family) &&
             !store_.versions_with_failures(device_.target, entry.family->name()).empty();
    };
    if (std::ranges::any_of(offers_, may_have_lost_one))
      take_best(store_.former_winners(device_.target, text), best);
    std::vector<Standing> found;
    for (const FamilyOffer& entry : offers_) {
      if (best.contains(entry.family) && (!general_only || best.at(entry.family).first.general))
        found.push_back(std::move(best.at(entry.family)));
    }
    std::ranges::stable_sort(found, {},
                             [](const Standing& entry) { return entry.first.timing.time_us; });

    const bool has_exact =
        std::ranges::any_of(found, [](const auto& entry) { return !entry.second.inherited; });
    for (auto& [winner, choice] : found) {
      const bool superseded =
          choice.inherited && has_exact &&
          (offer_of(choice.family)->family->foreign() || was_tried(winner.subject, choice));
      if (!superseded) choices_.push_back(std::move(choice));
    }
    due_ = has_exact
               ? choices_.front().inherited
               : due_ || std::ranges::any_of(winners, [&](const Winner& winner) {
                   const FamilyOffer* entry = offer_of(winner.subject.family);
                   return entry != nullptr && entry->family->hash() != winner.subject.family_hash;
                 });
  }

  // For each family that has none yet.
  void take_best(const std::vector<Winner>& winners,
                 std::map<const Family*, Standing>& best) const {
    for (const FamilyOffer& entry : offers_) {
      for (const Winner* winner : by_currency(winners, *entry.family)) {
        if (best.contains(entry.family)) break;
        auto choice = choice_from(store_, entry, device_, problem_, winner->subject, Match::exact);
        if (!choice) continue;
        if (choice->match == Match::exact) choice->timing = winner->timing;
        best.emplace(entry.family, Standing{*winner, std::move(*choice)});
      }
    }
  }

  [[nodiscard]] const FamilyOffer* offer_of(const std::string& family) const {
    const auto found =
        std::ranges::find(offers_, family, [](const FamilyOffer& e) { return e.family->name(); });
    return found == offers_.end() ? nullptr : &*found;
  }

  [[nodiscard]] bool has_choice(const std::string& family) const {
    return std::ranges::count(choices_, family, &Choice::family) > 0;
  }

  // The family's among them: that of today's kernel, and then the others from the latest down.
  static std::vector<const Winner*> by_currency(const std::vector<Winner>& winners,
                                                const Family& family) {
    std::vector<const Winner*> own;
    for (const Winner& winner : winners) {
      if (winner.subject.family == family.name()) own.push_back(&winner);
    }
    std::ranges::stable_sort(own, std::greater(), [&](const Winner* winner) {
      return winner->subject.family_hash == family.hash() ? std::numeric_limits<std::int64_t>::max()
                                                          : winner->origin.at;
    });
    return own;
  }

  // If so, a sweep has set it against the winners of today's kernels, and it lost.
  [[nodiscard]] bool was_tried(const Subject& won, const Choice& choice) const {
    const auto trial = store_.find_trial(
        {won.target, won.problem, choice.family, choice.family_hash, choice.config});
    return trial && trial->timing;
  }

  // The neighbour's config, and its score.
  std::optional<std::pair<double, Choice>> borrowed_from(const Neighbour& neighbour,
                                                         const FamilyOffer& entry, Match match) {
    auto choice = choice_from(store_, entry, device_, problem_, neighbour.subject, match);
    if (!choice) return std::nullopt;
    const Offer& offer = entry.offer;
    if (!offer.estimate) return std::pair(neighbour.slowness, std::move(*choice));
    if (!entry.family->foreign() && is_trusted(store_, device_, *entry.family, type_of(problem_))) {
      Config config = refitted(offer, choice->config);
      if (config != choice->config &&
          verdicts_against(store_, entry, device_, problem_, config).empty())
        choice->config = std::move(config);
    }
    auto [home, is_new] = offers_at_.try_emplace(neighbour.subject.problem);
    if (is_new) home->second = offers_for(families_, *neighbour.problem, device_);
    // Only portable families are lent by another target, so only those are known to be beaten.
    const Rating at_home =
        Rating::of(home->second, choice->family, neighbour.subject.config, match == Match::related);
    const double score = Rating::of(offers_, choice->family, choice->config).score_beside(at_home);
    return std::pair(neighbour.slowness * score, std::move(*choice));
  }

  // Adds the nearest winners of this version that may serve here. Returns whether there are any.
  bool guess_from(WinnerIndex& index, const Lender& lender, const WinnerIndex::Version& version,
                  const FamilyOffer& entry, Match match) {
    const Space& space = entry.offer.space;
    // Another release may not be able to run what won under other kernels.
    const double other_version = entry.family->foreign() ? 100 : other_version_distance;
    const double handicap = version.second == entry.family->hash() ? 0 : other_version;
    int seen = 0;
    int found = 0;
    index.each_neighbour(store_, lender.target, problem_, version, [&](const Neighbour& neighbour) {
      if (allows_half_sums(*neighbour.problem) && !allows_half_sums(problem_)) return true;
      const double distance = neighbour.distance + lender.remoteness;
      const auto current = nearest_current_.find(version.first);
      if (handicap > 0 && current != nearest_current_.end() &&
          current->second < distance + handicap)
        return false;
      const auto point = space.point_of(entry.offer.fitted(neighbour.subject.config));
      const bool suits = point && (distance <= close_distance ? space.can_run(*point)
                                                              : space.worth_trying(*point));
      auto guess =
          neighbour.general && suits ? borrowed_from(neighbour, entry, match) : std::nullopt;
      if (guess) {
        guesses_.emplace(guess->first * (1 + doubt_a_distance * (distance + handicap)),
                         std::move(guess->second));
        ++found;
        if (handicap == 0) nearest_current_.try_emplace(version.first, distance);
      }
      return found < neighbours_compared && ++seen < neighbours_considered;
    });
    return found > 0;
  }

  const Store& store_;
  const Families& families_;
  const Device& device_;
  const Problem& problem_;
  std::vector<FamilyOffer> offers_;
  std::map<std::string, std::vector<FamilyOffer>> offers_at_;  // neighbours' problems
  std::multimap<double, Choice> guesses_;  // by their scores; see db/lending.hpp
  // By family, the distance that a winner of another version must beat.
  std::map<std::string, double> nearest_current_;
  std::vector<Choice> choices_;
  bool due_ = false;
};

// Why nothing can serve.
std::string why_none(const Families& families, const Device& device, const Problem& problem) {
  const auto offers = offers_for(families, problem, device);
  if (std::ranges::any_of(offers, [](const auto& entry) { return entry.family->portable(); })) {
    return fmt::format(
        "every kernel for {} has failed on {}; after mending the driver, run clsweep tune "
        "--retry-failed",
        to_string(problem), device.name);
  }
  if (families.empty()) return "no family is left to choose from";
  const Family& family = offers.empty() ? *families.front() : *offers.front().family;
  return fmt::format("the family {} has no config for {} on {}: {}", family.name(),
                     to_string(problem), device.name,
                     offers.empty() ? std::get<Declined>(family.offer(problem, device)).what()
                                    : "it is not tuned, or has changed since");
}

}  // namespace

std::optional<Choice> vetted_choice(const Store& store, const Family& family, const Device& device,
                                    const Problem& problem, const Choice& part) {
  Answer answer = family.offer(problem, device);
  auto* offer = std::get_if<Offer>(&answer);
  if (offer == nullptr) return std::nullopt;
  auto choice =
      choice_from(store, {&family, std::move(*offer)}, device, problem,
                  {device.target, "", part.family, part.family_hash, part.config}, part.match);
  if (choice) choice->range = part.range;
  return choice;
}

Device calibrated(const Store& store, Device device) {
  store.transaction(sqlite::Access::read, [&] {
    device.probed = WinnerIndex::of(store).facts(store, device.target).probed;
  });
  return device;
}

Result rank(const Store& store, const Families& families, const Device& device,
            const Problem& problem) {
  Result result;
  store.transaction(sqlite::Access::read, [&] {
    Device stored = device;
    stored.target = stored_target_of(store, device);
    const Device measured = calibrated(store, std::move(stored));
    Ranking ranking(store, families, measured, problem);
    ranking.add_own();
    if (!ranking.suits_the_library()) ranking.add_from_range();
    if (!ranking.suits_the_library() && !ranking.guess_from({{measured.target}}, Match::nearest))
      ranking.guess_from(relatives(store, measured), Match::related);
    ranking.guess_defaults();
    ranking.add_guesses();
    result = std::move(ranking).result();
    result.target = device.target;
  });
  if (result.choices.empty()) throw Declined(why_none(families, device, problem));
  return result;
}

Result rank_or_default(const Store& store, const Families& families, const Device& device,
                       const Problem& problem) try {
  return rank(store, families, device, problem);
} catch (const Declined&) {
  const auto offers = offers_for(families, problem, device);
  if (offers.empty() || std::ranges::any_of(families, &Family::built_in)) throw;
  const auto& [family, offer] = offers.front();
  return {
      device.id, device.target, problem, {{family->name(), family->hash(), offer.default_config}}};
}

std::vector<std::string> problems_with_winners(const Store& store, const std::string& target) {
  std::vector<std::string> problems;
  store.connection().query("SELECT DISTINCT problem FROM winners WHERE target = ? ORDER BY problem",
                           {target},
                           [&](const sqlite::Row& row) { problems.push_back(row.text(0)); });
  return problems;
}

std::optional<Result> tuned_result(const Store& store, const Families& families,
                                   const Device& device, const std::string& text) try {
  const auto problem = known_problem(text);
  const std::string target = stored_target_of(store, device);
  const auto has_winners = [&](const Problem& twin) {
    return !store.winners({.target = target, .problem = to_string(twin)}).empty();
  };
  if (!problem || std::ranges::none_of(with_each_constant(*problem), has_winners))
    return std::nullopt;
  Result result = rank(store, families, device, *problem);
  if (!result.due && result.choices.front().match != Match::exact) return std::nullopt;
  return result;
} catch (const Declined&) {
  return std::nullopt;
}

std::optional<Result> exact_result(const Store& store, const Families& families,
                                   const Device& device, const std::string& text) {
  auto result = tuned_result(store, families, device, text);
  return result && !result->due ? std::move(result) : std::nullopt;
}

std::vector<Result> all_results(const Store& store, const Families& families,
                                const Device& device) {
  std::vector<Result> results;
  store.transaction(sqlite::Access::read, [&] {
    for (const std::string& text : problems_with_winners(store, stored_target_of(store, device))) {
      if (auto result = tuned_result(store, families, device, text))
        results.push_back(std::move(*result));
    }
  });
  return results;
}

std::vector<Subject> starting_points(const Store& store, const Device& device,
                                     const Problem& problem) {
  std::vector<Neighbour> all;
  store.transaction(sqlite::Access::read, [&] {
    WinnerIndex& index = WinnerIndex::of(store);
    std::vector<Lender> lenders = relatives(store, device);
    lenders.insert(lenders.begin(), {device.target});
    for (const Lender& lender : lenders) {
      for (const auto& version : index.versions(store, lender.target, problem)) {
        int left = neighbours_to_start_from;
        index.each_neighbour(store, lender.target, problem, version, [&](Neighbour& neighbour) {
          neighbour.distance += lender.remoteness;
          all.push_back(std::move(neighbour));
          return --left > 0;
        });
      }
    }
  });
  std::ranges::stable_sort(all, {}, &Neighbour::distance);
  std::vector<Subject> subjects;
  subjects.reserve(all.size());
  for (Neighbour& neighbour : all) subjects.push_back(std::move(neighbour.subject));
  return subjects;
}

}  // namespace clsweep
