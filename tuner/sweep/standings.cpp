#include "tuner/sweep/standings.hpp"

namespace clsweep {

std::optional<double> Standings::time_of(const Candidate& candidate) const {
  const auto found = times_.find(candidate);
  return found == times_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Candidate> Standings::fastest(std::size_t count) const {
  std::vector<std::pair<double, const Candidate*>> order;
  order.reserve(times_.size());
  for (const auto& [candidate, time] : times_) order.emplace_back(time, &candidate);
  std::vector<Candidate> result(std::min(count, order.size()));
  std::ranges::partial_sort(order, order.begin() + std::ssize(result));
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = *order[i].second;
  return result;
}

std::vector<Candidate> Standings::fastest_of_each_family() const {
  auto all = fastest(times_.size());
  std::erase_if(all, [seen = std::set<std::size_t>()](const Candidate& candidate) mutable {
    return !seen.insert(candidate.space).second;
  });
  return all;
}

std::optional<double> Standings::best_us() const {
  if (times_.empty()) return std::nullopt;
  return std::ranges::min_element(times_, {}, [](const auto& entry) { return entry.second; })
      ->second;
}

void Standings::set_time(const Candidate& candidate, double time_us, bool checked) {
  times_[candidate] = time_us;
  if (checked) best_checked_us_ = std::min(time_us, best_checked_us_.value_or(time_us));
}

void Standings::retire(const Candidate& candidate) {
  if (times_.erase(candidate) == 0) return;
  const auto standing = winners();
  best_checked_us_ = standing.empty() ? std::nullopt : time_of(standing.front());
}

std::vector<Candidate> Standings::winners() const {
  std::vector<Candidate> all;
  all.reserve(winners_.size());
  for (const auto& entry : winners_) all.push_back(entry.first);
  std::ranges::sort(all, {},
                    [&](const Candidate& winner) { return winners_.at(winner).timing.time_us; });
  return all;
}

}  // namespace clsweep
