#pragma once

#include <deque>

#include "tuner/search/strategy.hpp"

namespace clsweep {

struct Candidate {
  std::size_t space;
  Point point;

  auto operator<=>(const Candidate&) const = default;
};

// A search over several spaces at once. Sweeps and replays both use it. Several proposals may be
// out at a time, and no candidate is proposed twice.
class Search {
 public:
  // The spaces must outlive the search, and come in order of promise.
  Search(const std::vector<const Space*>& spaces, StrategyKind kind, std::uint64_t seed);

  // Suggestions are proposed first, in their order or, if urgent, at once.
  void suggest(const Candidate& candidate, bool urgent = false);
  // The first point to try when its space gets a turn.
  void open_with(const Candidate& candidate);

  [[nodiscard]] bool was_suggested(const Candidate& candidate) const;

  // Nothing once every space is exhausted.
  std::optional<Candidate> propose();
  std::optional<Candidate> propose_without_build();

  // For a proposal of the caller's own.
  [[nodiscard]] bool is_open(const Candidate& candidate) const {
    return !arms_[candidate.space].closed &&
           arms_[candidate.space].history.is_open(candidate.point);
  }
  Candidate hand_out(Candidate candidate);

  // For a proposal that got no trial. It is proposed again first.
  void withdraw(const Candidate& candidate);

  // Of a proposal, or of an earlier sweep's trial. No time means that it failed.
  void observe(const Candidate& candidate, std::optional<double> time);
  void close(std::size_t space) { arms_[space].closed = true; }

 private:
  struct Arm {
    History history;
    std::unique_ptr<Strategy> strategy;
    std::optional<Point> opening;
    std::optional<double> best;
    bool closed = false;
  };

  [[nodiscard]] std::vector<double> shares() const;

  StrategyKind kind_;
  std::vector<Arm> arms_;
  std::deque<Candidate> suggestions_;
  std::mt19937_64 random_;
};

}  // namespace clsweep
