#pragma once

#include <set>

#include "db/changes.hpp"
#include "db/shape_tree.hpp"

namespace clsweep {

// Nothing for a problem of a later release.
std::optional<Problem> known_problem(const std::string& text);

// Which problems each family has won, in memory, for finding neighbours. A target is read when it
// is first wanted, and afterwards only what changes.
class WinnerIndex {
 public:
  using Version = std::pair<std::string, std::string>;  // a family's name and hash

  struct Neighbour {
    Subject subject;
    bool general;
    double distance;  // a family that lost on its own problem counts as further away
    double slowness;  // its time there, over the best family's
    const Problem* problem;
  };

  // The store's own, brought up to date. Use it within the same transaction.
  static WinnerIndex& of(const Store& store);

  std::set<Version> versions(const Store& store, const std::string& target, const Problem& like);
  // Nearest first, while `visit` returns true.
  void each_neighbour(const Store& store, const std::string& target, const Problem& problem,
                      const Version& version, const std::function<bool(Neighbour&)>& visit);
  // The problems with winners that have the form of this one, and are no larger along any axis.
  std::vector<Problem> smaller_than(const Store& store, const std::string& target,
                                    const Problem& problem);

  // What is known of a target apart from its winners.
  struct Facts {
    Probed probed;
    std::multimap<Problem, Result> ranges;  // by their forms, latest first; no part is vetted
  };
  const Facts& facts(const Store& store, const std::string& target);

 private:
  struct Shape {
    Problem problem;
    std::vector<std::pair<const Version*, double>> times;
  };
  // A target's winners of one kind.
  struct Shelf {
    std::map<std::string, Shape> shapes;
    std::set<Version> versions;
    std::map<const Version*, ShapeTree> trees;  // each built when it is wanted

    void add(const sqlite::Row& row);
    const ShapeTree& tree_of(const Version& version);
  };

  void refresh(const Store& store);
  Shelf& shelf(const Store& store, const std::string& target, const Problem& like);

  ChangeFeed changes_;
  std::map<std::pair<std::string, std::string>, Shelf> shelves_;
  std::map<std::string, Facts> facts_;
};

}  // namespace clsweep
