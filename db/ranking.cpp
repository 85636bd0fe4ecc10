#include "db/ranking.hpp"

#include <fmt/core.h>

#include "db/winner_index.hpp"
#include "kernels/notation.hpp"

namespace clsweep {
namespace {

// Up to this distance, a neighbour's config serves even where a sweep would not have tried it.
constexpr double close_distance = 1.5;
// Of one family's winners on one target. If none of these serves, one further away is no guide.
constexpr int neighbours_considered = 64;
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

  std::vector<Choice>& choices() { return choices_; }

  // A user's own family must not hide what libclsweep can run.
  [[nodiscard]] bool suits_the_library() const {
    return std::ranges::any_of(offers_, [&](const FamilyOffer& entry) {
      return entry.family->built_in() && has_choice(entry.family->name());
    });
  }

  void add_exact(const std::vector<Winner>& winners) {
    for (const Winner& winner : winners) {
      if (open_offer(winner.subject) != nullptr && !store_.has_failed(winner.subject)) {
        add(winner.subject, Match::exact, winner.timing);
      }
    }
  }

  void add_borrowed(const std::vector<Lender>& lenders, Match match) {
    WinnerIndex& index = WinnerIndex::of(store_);
    std::vector<Neighbour> found;
    for (const FamilyOffer& entry : offers_) {
      if (match == Match::related && !entry.family->portable()) continue;
      for (const Lender& lender : lenders) {
        if (auto nearest = nearest_of(index, lender, entry)) found.push_back(std::move(*nearest));
      }
    }
    std::ranges::stable_sort(found, {}, &Neighbour::distance);
    for (const Neighbour& neighbour : found) {
      if (!has_choice(neighbour.subject.family)) add(neighbour.subject, match, std::nullopt);
    }
  }

  void add_defaults() {
    for (const auto& [family, offer] : offers_) {
      const Subject subject{"", "", family->name(), family->hash(), offer.default_config};
      if (family->portable() && open_offer(subject) != nullptr && !failed_here(subject)) {
        add(subject, Match::by_default, std::nullopt);
      }
    }
  }

 private:
  [[nodiscard]] bool has_choice(const std::string& family) const {
    return std::ranges::count(choices_, family, &Choice::family) > 0;
  }

  // The family's nearest winner on the lender that may serve here.
  std::optional<Neighbour> nearest_of(WinnerIndex& index, const Lender& lender,
                                      const FamilyOffer& entry) const {
    const Space& space = entry.offer.space;
    std::optional<Neighbour> found;
    int left = neighbours_considered;
    const auto consider = [&](Neighbour& neighbour) {
      neighbour.distance += lender.remoteness;
      const auto point = space.point_of(neighbour.subject.config);
      const bool close = neighbour.distance <= close_distance;
      const bool suits = point && (close ? space.can_run(*point) : space.worth_trying(*point));
      if (neighbour.general && suits && !failed_here(neighbour.subject))
        found = std::move(neighbour);
      return !found && --left > 0;
    };
    index.each_neighbour(store_, lender.target, problem_,
                         {entry.family->name(), entry.family->hash()}, consider);
    return found;
  }

  // The offer of the subject's family, if that has no choice yet and can run the config today.
  [[nodiscard]] const FamilyOffer* open_offer(const Subject& subject) const {
    if (has_choice(subject.family)) return nullptr;
    const auto entry = std::ranges::find_if(offers_, [&](const FamilyOffer& candidate) {
      return candidate.family->name() == subject.family &&
             candidate.family->hash() == subject.family_hash;
    });
    const bool runs = entry != offers_.end() && !entry->offer.space.objection(subject.config);
    return runs ? &*entry : nullptr;
  }

  [[nodiscard]] bool failed_here(Subject subject) const {
    subject.target = device_.target;
    subject.problem.clear();
    return store_.has_failed(subject);
  }

  void add(const Subject& subject, Match match, const std::optional<Timing>& timing) {
    choices_.push_back({subject.family, subject.family_hash, subject.config, match, timing});
  }

  const Store& store_;
  const Device& device_;
  const Problem& problem_;
  std::vector<FamilyOffer> offers_;
  std::vector<Choice> choices_;
};

}  // namespace

Result rank(const Store& store, const Families& families, const Device& device,
            const Problem& problem) {
  Ranking ranking(store, families, device, problem);
  store.transaction(sqlite::Access::read, [&] {
    ranking.add_exact(store.winners({.target = device.target, .problem = to_string(problem)}));
    if (!ranking.suits_the_library()) ranking.add_borrowed({{device.target}}, Match::nearest);
    if (!ranking.suits_the_library())
      ranking.add_borrowed(relatives(store, device), Match::related);
    ranking.add_defaults();
  });
  if (ranking.choices().empty() && std::ranges::none_of(families, &Family::portable)) {
    const Family& family = *families.front();
    const auto answer = family.offer(problem, device);
    const auto* declined = std::get_if<Declined>(&answer);
    throw Declined(fmt::format(
        "the family {} has no config for {} on {}: {}", family.name(), to_string(problem),
        device.name,
        declined != nullptr ? declined->what() : "it is not tuned, or has changed since"));
  }
  if (ranking.choices().empty()) {
    throw Declined(
        fmt::format("every kernel for {} has failed on {}; after mending the "
                    "driver, run clsweep tune --retry-failed",
                    to_string(problem), device.name));
  }
  return {device.id, device.target, problem, std::move(ranking.choices())};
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

std::optional<Result> exact_result(const Store& store, const Families& families,
                                   const Device& device, const std::string& text) {
  const auto winners = store.winners({.target = device.target, .problem = text});
  const auto problem = winners.empty() ? std::nullopt : known_problem(text);
  if (!problem) return std::nullopt;
  Ranking ranking(store, families, device, *problem);
  ranking.add_exact(winners);
  if (ranking.choices().empty()) return std::nullopt;
  if (!ranking.suits_the_library()) return rank(store, families, device, *problem);
  ranking.add_defaults();
  return Result{device.id, device.target, *problem, std::move(ranking.choices())};
}

std::vector<Result> all_results(const Store& store, const Families& families,
                                const Device& device) {
  std::vector<Result> results;
  store.transaction(sqlite::Access::read, [&] {
    for (const std::string& text : problems_with_winners(store, device.target)) {
      if (auto result = exact_result(store, families, device, text))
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
