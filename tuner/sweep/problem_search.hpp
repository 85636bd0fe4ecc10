#pragma once

#include "checking/case.hpp"
#include "tuner/search/search.hpp"
#include "tuner/sweep/context.hpp"
#include "tuner/sweep/standings.hpp"

namespace clsweep {

// The spaces of one problem, and which of their configs to try next. It stores and runs nothing.
class ProblemSearch {
 public:
  ProblemSearch(const Problem& problem, const SweepContext& context);
  ProblemSearch(const ProblemSearch&) = delete;
  ProblemSearch& operator=(const ProblemSearch&) = delete;

  [[nodiscard]] const FamilyOffer& offer_of(const Candidate& candidate) const {
    return offers_[candidate.space];
  }
  [[nodiscard]] const Family& family_of(const Candidate& candidate) const {
    return *offer_of(candidate).family;
  }
  [[nodiscard]] Case case_of(const Candidate& candidate) const;
  // Nothing unless it can run. Parameters that the config lacks get their defaults.
  [[nodiscard]] std::optional<Candidate> candidate_for(const std::string& family,
                                                       const Config& config) const;
  [[nodiscard]] const std::optional<Candidate>& default_candidate() const { return default_; }

  Search& proposals() { return search_; }
  // What the cost model expects most of: the defaults, and then other programs on the menus.
  void suggest_favourites(std::int64_t evaluations);
  // Another problem's or device's config. Returns whether it is worth trying here.
  bool suggest(const std::string& family, Config config, bool urgent);
  // Compiling the geometry in often gains a little, so a config that leads is tried that way too.
  void suggest_fixed_twin(const Candidate& tried, const Standings& standings, std::int64_t trials);
  // Another problem's config, with this one's launch parameters. Nothing if it has been tried, or
  // is not worth it.
  [[nodiscard]] std::optional<Candidate> adopted(const Case& other,
                                                 const Standings& standings) const;
  void close(const Family& family);

 private:
  Problem problem_;
  StrategyKind strategy_;
  bool may_fix_;  // its geometry
  std::vector<FamilyOffer> offers_;
  Search search_;
  std::optional<Candidate> default_;
  std::optional<double> best_unfixed_us_;
  std::int64_t next_fixing_ = 48;  // in trials
};

}  // namespace clsweep
