#include "kernels/range.hpp"

#include <fmt/core.h>

#include <bit>
#include <random>
#include <set>

#include "os/error.hpp"

namespace clsweep {
namespace {

template <Operation Op>
const std::vector<Member<Op>>& axes_of(const Op& problem) {
  static const auto axes = [&] {
    std::vector<Member<Op>> all;
    for (const Field<Op>& field : fields_of(problem)) {
      if (field.key.takes_range) all.push_back(field.members.front());
    }
    return all;
  }();
  return axes;
}

std::int64_t power_of_two_within(std::int64_t size) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(size)));
}

// 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 80, and from there on at most 16 to an octave.
std::int64_t edge_after(std::int64_t size) {
  const std::int64_t octave = power_of_two_within(std::max<std::int64_t>(size, 2));
  return round_up(size + 1, std::min(octave / 2, std::max<std::int64_t>(16, octave / 16)));
}

// Of two inner edges, the rounder stays.
void thin_out(std::vector<std::int64_t>& edges) {
  std::vector kept{edges.front()};
  for (std::size_t i = 1; i + 2 < edges.size(); i += 2) {
    kept.push_back(std::ranges::max(edges[i], edges[i + 1], {}, [](std::int64_t edge) {
      return std::countr_zero(static_cast<std::uint64_t>(edge));
    }));
  }
  kept.push_back(edges.back());
  edges = std::move(kept);
}

}  // namespace

Sizes sizes_of(const Problem& problem) {
  Sizes sizes{1, 1, 1, 1};
  by_operation(problem, [&](const auto& operation) {
    std::ranges::transform(axes_of(operation), sizes.begin(),
                           [&](const auto& axis) { return axis.get(operation); });
  });
  return sizes;
}

Problem with_sizes(Problem problem, const Sizes& sizes) {
  by_operation(problem, [&](auto& operation) {
    for (std::size_t i = 0; const auto& axis : axes_of(operation)) axis.set(operation, sizes[i++]);
  });
  return problem;
}

Problem form_of(const Problem& problem) {
  return with_sizes(without_constant(problem), {1, 1, 1, 1});
}

void require_whole_blocks(const Range& range) {
  const Problem smallest = range.at(range.least);
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(range.largest, role);
    if (!is_quantised(shape.type) || tensor(smallest, role).length == shape.length) continue;
    throw InputError(
        fmt::format("k takes no range with btype={}, since it must be a multiple of {}",
                    type_names[shape.type], block_of(shape.type).values));
  }
}

bool Box::holds(const Sizes& sizes) const {
  return std::ranges::equal(least, sizes, std::less_equal()) &&
         std::ranges::equal(sizes, most, std::less_equal());
}

std::optional<Box> Box::shared_with(const Box& other) const {
  Box shared{};
  std::ranges::transform(least, other.least, shared.least.begin(), std::ranges::max);
  std::ranges::transform(most, other.most, shared.most.begin(), std::ranges::min);
  return shared.holds(shared.least) ? std::optional(shared) : std::nullopt;
}

double Box::count() const {
  double product = 1;
  for (std::size_t axis = 0; axis < max_axes; ++axis)
    product *= static_cast<double>(most[axis] - least[axis] + 1);
  return product;
}

Cells::Cells(const Box& box, std::size_t most) {
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    std::vector<std::int64_t>& edges = edges_[axis];
    edges = {box.least[axis] - 1};
    while (edges.back() < box.most[axis])
      edges.push_back(std::min(edge_after(edges.back()), box.most[axis]));
  }
  while (size() > most)
    thin_out(*std::ranges::max_element(edges_, {}, &std::vector<std::int64_t>::size));
}

std::size_t Cells::size() const {
  std::size_t product = 1;
  for (const auto& edges : edges_) product *= edges.size() - 1;
  return product;
}

Box Cells::operator[](std::size_t index) const {
  Box cell{};
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    const std::size_t along = edges_[axis].size() - 1;
    cell.least[axis] = edges_[axis][index % along] + 1;
    cell.most[axis] = edges_[axis][index % along + 1];
    index /= along;
  }
  return cell;
}

std::optional<std::size_t> Cells::after(std::size_t index, std::size_t axis) const {
  std::size_t stride = 1;
  for (std::size_t earlier = 0; earlier < axis; ++earlier) stride *= edges_[earlier].size() - 1;
  const std::size_t along = edges_[axis].size() - 1;
  return index / stride % along + 1 < along ? std::optional(index + stride) : std::nullopt;
}

std::vector<std::pair<Box, std::size_t>> Cells::joined(Labels labels) const {
  std::vector<std::pair<Box, std::size_t>> boxes;
  for (std::size_t first = 0; first < labels.size(); ++first) {
    const auto label = labels[first];
    if (!label) continue;
    // It grows along each axis in turn, by a whole face at a time.
    std::vector members{first};
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      const auto can_grow = [&](std::size_t cell) {
        const auto next = after(cell, axis);
        return next && labels[*next] == label;
      };
      for (std::vector face = members; std::ranges::all_of(face, can_grow);) {
        for (std::size_t& cell : face) members.push_back(cell = after(cell, axis).value());
      }
    }
    for (const std::size_t cell : members) labels[cell].reset();
    boxes.emplace_back(Box{(*this)[first].least, (*this)[members.back()].most}, *label);
  }
  return boxes;
}

std::vector<Sizes> sizes_throughout(const Box& box, std::size_t most) {
  if (box.count() <= static_cast<double>(most)) {
    std::vector all{box.least};
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      for (std::size_t i = 0; i < all.size(); ++i) {
        if (Sizes next = all[i]; next[axis]++ < box.most[axis]) all.push_back(next);
      }
    }
    return all;
  }
  constexpr std::size_t draws_a_cell = 16;
  const Cells cells(box, std::max<std::size_t>(most / draws_a_cell, 1));
  std::set<Sizes> drawn{box.least};
  std::mt19937_64 random;
  for (std::size_t i = 0; i < std::max(most, cells.size()); ++i) {
    const Box cell = cells[i % cells.size()];
    Sizes sizes = cell.most;
    for (std::size_t axis = 0; i >= cells.size() && axis < max_axes; ++axis) {
      const auto choices = static_cast<std::uint64_t>(cell.most[axis] - cell.least[axis] + 1);
      sizes[axis] -= static_cast<std::int64_t>(random() % choices);
      // Aligned sizes run programs of their own, and are too rare to be left to chance.
      const std::int64_t period = alignment_period >> random() % 8;
      if (period > 1) sizes[axis] = std::max(sizes[axis] / period * period, cell.least[axis]);
    }
    drawn.insert(sizes);
  }
  return {drawn.begin(), drawn.end()};
}

std::vector<Sizes> landmarks_of(const Box& box) {
  constexpr double doublings_a_step = 2.5;
  constexpr double most_steps = 5;
  std::array<double, max_axes> doublings{};
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    doublings[axis] =
        std::log2(static_cast<double>(box.most[axis]) / static_cast<double>(box.least[axis]));
  }
  const auto steps = static_cast<int>(
      std::clamp(std::round(std::ranges::max(doublings) / doublings_a_step), 1.0, most_steps));
  std::set<Sizes> found{box.least, box.most};
  for (int step = 1; step < steps; ++step) {
    Sizes sizes{};
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      const double exponent =
          std::log2(static_cast<double>(box.least[axis])) + doublings[axis] * step / steps;
      sizes[axis] =
          std::clamp(std::int64_t{1} << std::lround(exponent), box.least[axis], box.most[axis]);
    }
    found.insert(sizes);
  }
  return {found.begin(), found.end()};
}

}  // namespace clsweep
