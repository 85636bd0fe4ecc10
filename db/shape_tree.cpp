#include "db/shape_tree.hpp"

#include <cmath>
#include <queue>
#include <span>

namespace clsweep {
namespace {

using Position = ShapeTree::Position;

constexpr std::size_t leaf_size = 24;
constexpr std::size_t handicap_axis = Features::max_axes;
constexpr float unlimited = 1e9F;
constexpr float rounding = 1e-4F;

// A problem's features in floats, so that the sum of the gaps is at most distance().
struct Embedding {
  Position position{};
  Position reach{};
};

Embedding embedding_of(const Features& features) {
  Embedding embedding;
  embedding.reach.fill(unlimited);
  for (std::size_t i = 0; i < features.axes; ++i) {
    embedding.position.at(i) = static_cast<float>(features.position.at(i));
    embedding.reach.at(i) = static_cast<float>(features.reach.at(i)) + rounding;
  }
  return embedding;
}

// No point of the box is nearer than this. Written without branches, so that it is vectorised.
float least_distance(const Embedding& from, const Position& low, const Position& high) {
  Position gaps;
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    const float at = from.position[i];
    const float gap = std::abs(at - std::min(std::max(at, low[i]), high[i]));
    gaps[i] = gap > from.reach[i] ? 2 * unlimited : gap;
  }
  std::array<float, 4> sums{};
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] = gaps[i] + gaps[i + 4] + gaps[i + 8] + gaps[i + 12];
  }
  return sums[0] + sums[1] + sums[2] + sums[3] - rounding;
}

struct Lead {
  enum class Kind : std::uint8_t { measured_point, point, node };

  double distance;  // at least
  Kind kind;
  std::size_t index;

  auto operator<=>(const Lead&) const = default;
};

}  // namespace

ShapeTree::ShapeTree(const std::vector<Item>& items) {
  points_.reserve(items.size());
  for (const Item& item : items) {
    points_.push_back({embedding_of(features(*item.problem)).position, item});
    points_.back().position[handicap_axis] = static_cast<float>(item.handicap);
  }
  if (!points_.empty()) nodes_.push_back({.begin = 0, .end = points_.size()});
  for (std::size_t i = 0; i < nodes_.size(); ++i) split(i);
}

void ShapeTree::split(std::size_t index) {
  Node& node = nodes_[index];
  const std::span points(points_.data() + node.begin, node.end - node.begin);
  Position low = points.front().position;
  Position high = low;
  for (const Point& point : points) {
    for (std::size_t i = 0; i < low.size(); ++i) {
      low[i] = std::min(low[i], point.position[i]);
      high[i] = std::max(high[i], point.position[i]);
    }
  }
  node.low = low;
  node.high = high;
  if (points.size() <= leaf_size) return;

  std::size_t axis = 0;
  for (std::size_t i = 1; i < low.size(); ++i) {
    if (high[i] - low[i] > high[axis] - low[axis]) axis = i;
  }
  // At the middle of the range, which parts the two values of a flag where the median would not.
  const float middle = (low[axis] + high[axis]) / 2;
  const auto above = std::ranges::partition(
      points, [&](const Point& point) { return point.position[axis] <= middle; });
  if (above.empty()) return;
  const Node lower{.begin = node.begin, .end = node.end - above.size()};
  const Node upper{.begin = lower.end, .end = node.end};
  node.first_child = nodes_.size();
  nodes_.insert(nodes_.end(), {lower, upper});
}

void ShapeTree::each_near(const Problem& problem, const Visitor& visit) const {
  if (nodes_.empty()) return;
  const Features wanted = features(problem);
  const Embedding from = embedding_of(wanted);
  std::priority_queue<Lead, std::vector<Lead>, std::greater<>> leads;
  const auto follow = [&](float least, Lead::Kind kind, std::size_t index) {
    if (least < unlimited) leads.push({least, kind, index});
  };
  follow(0, Lead::Kind::node, 0);
  while (!leads.empty()) {
    const Lead lead = leads.top();
    leads.pop();
    if (lead.kind == Lead::Kind::measured_point) {
      if (!visit(points_[lead.index].item, lead.distance)) return;
    } else if (lead.kind == Lead::Kind::point) {
      const Item& item = points_[lead.index].item;
      if (const auto gap = distance(wanted, features(*item.problem))) {
        leads.push({*gap + item.handicap, Lead::Kind::measured_point, lead.index});
      }
    } else if (const Node& node = nodes_[lead.index]; node.first_child != 0) {
      for (const std::size_t i : {node.first_child, node.first_child + 1}) {
        follow(least_distance(from, nodes_[i].low, nodes_[i].high), Lead::Kind::node, i);
      }
    } else {
      for (std::size_t i = node.begin; i < node.end; ++i) {
        const Position& position = points_[i].position;
        follow(least_distance(from, position, position), Lead::Kind::point, i);
      }
    }
  }
}

}  // namespace clsweep
