#include "db/ranking.hpp"

#include <fmt/core.h>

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

class Ranking {
 public:
  Ranking(const Store& store, const Families& families, const Device& device,
          const Problem& problem)
      : store_(store),
        device_(device),
        problem_(problem),
        offers_(offers_for(families, problem, device)) {}

  [[nodiscard]] bool empty() const { return choices_.empty(); }
  Result result() && { return {device_.id, device_.target, problem_, std::move(choices_), due_}; }

  // A user's own family must not hide what libclsweep can run.
  [[nodiscard]] bool suits_the_library() const {
    return std::ranges::any_of(offers_, [&](const FamilyOffer& entry) {
      return entry.family->built_in() && has_choice(entry.family->name());
    });
  }

  // The problem's own winners.
  void add_own(const std::string& text) {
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
      if (best.contains(entry.family)) found.push_back(std::move(best.at(entry.family)));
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
               : std::ranges::any_of(winners, [&](const Winner& winner) {
                   const FamilyOffer* entry = offer_of(winner.subject.family);
                   return entry != nullptr && entry->family->hash() != winner.subject.family_hash;
                 });
  }

  void add_borrowed(const std::vector<Lender>& lenders, Match match) {
    WinnerIndex& index = WinnerIndex::of(store_);
    std::multimap<double, Choice> by_distance;
    for (const Lender& lender : lenders) {
      for (const auto& version : index.versions(store_, lender.target, problem_)) {
        const FamilyOffer* entry = offer_of(version.first);
        if (entry == nullptr || (match == Match::related && !entry->family->portable())) continue;
        if (auto nearest = nearest_of(index, lender, version, *entry, match))
          by_distance.insert(std::move(*nearest));
      }
    }
    for (auto& [distance, choice] : by_distance) {
      if (!has_choice(choice.family)) choices_.push_back(std::move(choice));
    }
  }

  void add_defaults() {
    std::vector<const FamilyOffer*> open;
    bool any_withheld = false;
    for (const FamilyOffer& entry : offers_) {
      if (!entry.family->portable() || has_choice(entry.family->name())) continue;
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
      choices_.push_back({family.name(), (any_withheld ? family : family.ours()).hash(),
                          entry->offer.default_config});
    }
  }

 private:
  using Standing = std::pair<Winner, Choice>;

  // For each family that has none yet.
  void take_best(const std::vector<Winner>& winners,
                 std::map<const Family*, Standing>& best) const {
    for (const FamilyOffer& entry : offers_) {
      for (const Winner* winner : by_currency(winners, *entry.family)) {
        if (best.contains(entry.family)) break;
        auto choice = choice_from(winner->subject, entry, Match::exact);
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

  // Nothing unless the winner may run here today.
  [[nodiscard]] std::optional<Choice> choice_from(const Subject& won, const FamilyOffer& entry,
                                                  Match match) const {
    const auto& [family, offer] = entry;
    const bool current = won.family_hash == family->hash();
    if (!current && !family->inherits_from(won.family_hash)) return std::nullopt;
    // Only the release that has a foreign family can judge its configs.
    Config config = current || family->foreign() ? won.config : offer.completed(won.config);
    if (!family->foreign() && offer.space.objection(config)) return std::nullopt;
    const auto counts = [&](const Trial& failure) {
      return !entry.family->foreign() || !current || failure.subject.family_hash == won.family_hash;
    };
    if (std::ranges::any_of(verdicts_against(store_, entry, device_, problem_, config), counts))
      return std::nullopt;
    return Choice{.family = family->name(),
                  .family_hash = family->hash(),
                  .config = std::move(config),
                  .match = current ? match : Match::related,
                  .inherited = !current && won.target == device_.target};
  }

  // The nearest winner of this version on the lender that may serve here, after its distance.
  std::optional<std::pair<double, Choice>> nearest_of(WinnerIndex& index, const Lender& lender,
                                                      const WinnerIndex::Version& version,
                                                      const FamilyOffer& entry, Match match) const {
    const Space& space = entry.offer.space;
    // Another release may not be able to run what won under other kernels.
    const double other_version = entry.family->foreign() ? 100 : other_version_distance;
    const double handicap = version.second == entry.family->hash() ? 0 : other_version;
    std::optional<std::pair<double, Choice>> found;
    int left = neighbours_considered;
    index.each_neighbour(store_, lender.target, problem_, version, [&](const Neighbour& neighbour) {
      const double distance = neighbour.distance + lender.remoteness;
      const auto point = space.point_of(entry.offer.fitted(neighbour.subject.config));
      const bool suits = point && (distance <= close_distance ? space.can_run(*point)
                                                              : space.worth_trying(*point));
      if (neighbour.general && suits) {
        if (auto choice = choice_from(neighbour.subject, entry, match))
          found.emplace(distance + handicap, std::move(*choice));
      }
      return !found && --left > 0;
    });
    return found;
  }

  const Store& store_;
  const Device& device_;
  const Problem& problem_;
  std::vector<FamilyOffer> offers_;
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

Result rank(const Store& store, const Families& families, const Device& device,
            const Problem& problem) {
  Ranking ranking(store, families, device, problem);
  store.transaction(sqlite::Access::read, [&] {
    ranking.add_own(to_string(problem));
    if (!ranking.suits_the_library()) ranking.add_borrowed({{device.target}}, Match::nearest);
    if (!ranking.suits_the_library())
      ranking.add_borrowed(relatives(store, device), Match::related);
    ranking.add_defaults();
  });
  if (ranking.empty()) throw Declined(why_none(families, device, problem));
  return std::move(ranking).result();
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
  if (!problem || store.winners({.target = device.target, .problem = text}).empty())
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
    for (const std::string& text : problems_with_winners(store, device.target)) {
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
