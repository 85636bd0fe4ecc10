#include "db/ranking.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kernels/notation.hpp"
#include "os/error.hpp"

namespace clsweep {
namespace {

// Up to this distance, a neighbour's config serves even where a sweep would not have tried it.
constexpr double close_distance = 1.5;

struct Neighbour {
  Winner winner;
  double distance;
};

std::optional<Problem> known_problem(const std::string& text) {
  try {
    return parse_problem(text);
  } catch (const InputError&) {
    return std::nullopt;  // a later release's
  }
}

// A target's winners for problems like this one, nearest first. A family that lost on its own
// problem counts as further away.
std::vector<Neighbour> neighbours(const Store& store, const std::string& target,
                                  const Problem& problem) {
  constexpr double distance_of_half_the_speed = 8;
  const std::string kind = kind_of(problem);
  std::vector<Neighbour> found;
  std::map<std::string, double> best_times;
  for (Winner& winner : store.winners({.target = target})) {
    const auto theirs = winner.kind == kind ? known_problem(winner.subject.problem) : std::nullopt;
    const auto gap = theirs ? distance(problem, *theirs) : std::nullopt;
    if (!gap) continue;
    const double time = winner.timing.time_us;
    const double best = best_times.emplace(winner.subject.problem, time).first->second;
    found.push_back(
        {std::move(winner), *gap + distance_of_half_the_speed * std::log2(time / best)});
  }
  std::ranges::stable_sort(found, {}, &Neighbour::distance);
  return found;
}

// The same from other targets, with distant kin counting as further away.
std::vector<Neighbour> relatives(const Store& store, const Device& device, const Problem& problem) {
  std::vector<Neighbour> found;
  for (const Device& other : store.targets()) {
    const int kin = kinship(device, other);
    if (other.target == device.target || kin == 0) continue;
    for (Neighbour& neighbour : neighbours(store, other.target, problem)) {
      neighbour.distance += 1.0 / kin;
      found.push_back(std::move(neighbour));
    }
  }
  std::ranges::stable_sort(found, {}, &Neighbour::distance);
  return found;
}

class Ranking {
 public:
  Ranking(const Store& store, const Families& families, const Device& device,
          const Problem& problem)
      : store_(store), device_(device), offers_(offers_for(families, problem, device)) {}

  [[nodiscard]] const std::vector<Choice>& choices() const { return choices_; }

  void add_exact(const std::vector<Winner>& winners) {
    for (const Winner& winner : winners) {
      if (open_offer(winner.subject) != nullptr && !store_.has_failed(winner.subject)) {
        add(winner.subject, Match::exact, winner.timing);
      }
    }
  }

  void add_borrowed(const std::vector<Neighbour>& candidates, Match match) {
    for (const auto& [winner, gap] : candidates) {
      const FamilyOffer* entry = winner.general ? open_offer(winner.subject) : nullptr;
      if (entry == nullptr || (match == Match::related && !entry->family->portable())) continue;
      const Space& space = entry->offer.space;
      const auto point = space.point_of(winner.subject.config);
      const bool suits = gap <= close_distance || (point && space.worth_trying(*point));
      if (suits && !failed_here(winner.subject)) add(winner.subject, match, std::nullopt);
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
  // The offer of the subject's family, if that has no choice yet and can run the config today.
  [[nodiscard]] const FamilyOffer* open_offer(const Subject& subject) const {
    if (std::ranges::count(choices_, subject.family, &Choice::family) > 0) return nullptr;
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
  std::vector<FamilyOffer> offers_;
  std::vector<Choice> choices_;
};

}  // namespace

Result rank(const Store& store, const Families& families, const Device& device,
            const Problem& problem) {
  Ranking ranking(store, families, device, problem);
  ranking.add_exact(store.winners({.target = device.target, .problem = to_string(problem)}));
  if (ranking.choices().empty()) {
    ranking.add_borrowed(neighbours(store, device.target, problem), Match::nearest);
  }
  if (ranking.choices().empty()) {
    ranking.add_borrowed(relatives(store, device, problem), Match::related);
  }
  ranking.add_defaults();
  if (ranking.choices().empty()) {
    throw Declined(
        fmt::format("every kernel for {} has failed on {}; after mending the "
                    "driver, run clsweep tune --retry-failed",
                    to_string(problem), device.name));
  }
  return {device.id, device.target, problem, ranking.choices()};
}

std::vector<Result> all_results(const Store& store, const Families& families,
                                const Device& device) {
  std::map<std::string, std::vector<Winner>> by_problem;
  for (Winner& winner : store.winners({.target = device.target})) {
    by_problem[winner.subject.problem].push_back(winner);
  }
  std::vector<Result> results;
  for (const auto& [text, winners] : by_problem) {
    const auto problem = known_problem(text);
    if (!problem) continue;
    Ranking ranking(store, families, device, *problem);
    ranking.add_exact(winners);
    if (ranking.choices().empty()) continue;
    ranking.add_defaults();
    results.push_back({device.id, device.target, *problem, ranking.choices()});
  }
  return results;
}

std::vector<Subject> starting_points(const Store& store, const Device& device,
                                     const Problem& problem) {
  std::vector<Neighbour> all = neighbours(store, device.target, problem);
  std::ranges::move(relatives(store, device, problem), std::back_inserter(all));
  std::ranges::stable_sort(all, {}, &Neighbour::distance);
  std::vector<Subject> subjects;
  subjects.reserve(all.size());
  for (Neighbour& neighbour : all) subjects.push_back(std::move(neighbour.winner.subject));
  return subjects;
}

}  // namespace clsweep
