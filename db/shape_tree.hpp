// Finds the problems nearest to one among many, without measuring the distance to each.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "kernels/problem.hpp"

namespace clsweep {

// A k-d tree over problems of one kind.
class ShapeTree {
 public:
  struct Item {
    const Problem* problem;  // must outlive the tree
    double handicap;         // is added to its distance
    const std::string* text;
  };
  // Returns whether to go on.
  using Visitor = std::function<bool(const Item&, double distance)>;

  explicit ShapeTree(const std::vector<Item>& items);

  // Nearest first, and only those to which distance() gives one.
  void each_near(const Problem& problem, const Visitor& visit) const;

  using Position = std::array<float, 16>;

 private:
  struct Point {
    Position position;
    Item item;
  };
  struct Node {
    Position low;
    Position high;
    std::size_t begin;
    std::size_t end;
    std::size_t first_child = 0;  // 0 in a leaf
  };

  void split(std::size_t index);

  std::vector<Point> points_;
  std::vector<Node> nodes_;
};

}  // namespace clsweep
