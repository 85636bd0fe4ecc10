#include "db/shape_tree.hpp"

#include <cmath>
#include <queue>
#include <span>

namespace clsweep {
namespace {

using Position = ShapeTree::Position;

constexpr std::size_t leaf_size = 24;
constexpr std::size_t handicap_axis = 15;
constexpr float unlimited = 1e9F;
constexpr float rounding = 1e-4F;

// A problem's place in a space where the sum of the gaps along the axes is at most distance().
// Past `reach` along any axis, there is no distance.
struct Embedding {
  Position position{};
  Position reach;
  std::size_t axes = 0;

  Embedding() { reach.fill(unlimited); }

  void add(double value, double weight, double most = unlimited) {
    position.at(axes) = static_cast<float>(value * weight);
    reach.at(axes++) = static_cast<float>(most * weight) + rounding;
  }
  void add_size(std::int64_t size, double weight, double max_doublings = unlimited) {
    add(std::log2(static_cast<double>(size)), weight, max_doublings);
  }
  void add_flag(bool flag, double weight) { add(flag ? 1 : 0, weight); }
};

Embedding embedded(const Gemm& given) {
  const Gemm p = as_row_major(given);
  Embedding e;
  for (const auto& [size, weight] : {std::pair{p.m, 0.5}, {p.n, 0.5}, {p.k, 0.25}}) {
    e.add_size(std::min<std::int64_t>(size, 2048), weight, 4);
    e.add_size(size, weight / 4);
    e.add_flag(size % 4 == 0, 0.2);
  }
  e.add_size(p.m * p.n * p.batch, 0.5);
  e.add_flag(p.a_transposed, 0.5);
  e.add_flag(p.b_transposed, 0.5);
  return e;
}

Embedding embedded(const Conv& p) {
  Embedding e;
  e.add(4 * static_cast<int>(p.pass) + 2 * static_cast<int>(p.layout) + (p.is_depthwise() ? 1 : 0),
        100, 0);
  e.add_size(p.c / p.groups, 0.5, 4);
  e.add_size(p.k / p.groups, 0.5, 4);
  e.add_size(p.n * p.y.result() * p.x.result() * p.groups, 0.5, 8);
  e.add_size(p.x.image, 0.25);
  e.add_size(p.y.filter * p.x.filter, 1.0 / 3);
  e.add_size(p.y.stride * p.x.stride, 0.5);
  return e;
}

Embedding embedding_of(const Problem& problem) {
  return std::visit([](const auto& operation) { return embedded(operation); }, problem);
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
    points_.push_back({embedding_of(*item.problem).position, item});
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
  const Embedding from = embedding_of(problem);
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
      if (const auto gap = distance(problem, *item.problem)) {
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
