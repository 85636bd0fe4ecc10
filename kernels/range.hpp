// Problems that differ only in their sizes, such as "gemm m=1..512 n=768 k=768".
#pragma once

#include "kernels/problem.hpp"

namespace clsweep {

// A problem's sizes that take a range, in the order of the notation. Those that it lacks are 1.
inline constexpr std::size_t max_axes = 4;
using Sizes = std::array<std::int64_t, max_axes>;

Sizes sizes_of(const Problem& problem);
Problem with_sizes(Problem problem, const Sizes& sizes);

// Equal for problems that differ only in those sizes, and in the key const.
Problem form_of(const Problem& problem);

// All sizes from `least` to `most`, along each axis.
struct Box {
  Sizes least;
  Sizes most;

  [[nodiscard]] bool holds(const Sizes& sizes) const;
  [[nodiscard]] bool holds(const Box& other) const {
    return holds(other.least) && holds(other.most);
  }
  [[nodiscard]] std::optional<Box> shared_with(const Box& other) const;
  // In floating point, since it may not fit an integer.
  [[nodiscard]] double count() const;

  auto operator<=>(const Box&) const = default;
};

struct Range {
  Problem largest;
  Sizes least;

  static Range of(const Problem& problem) { return {problem, sizes_of(problem)}; }
  static Range of(const Problem& like, const Box& box) {
    return {with_sizes(like, box.most), box.least};
  }

  [[nodiscard]] Box box() const { return {least, sizes_of(largest)}; }
  [[nodiscard]] bool is_single() const { return least == sizes_of(largest); }
  [[nodiscard]] Problem at(const Sizes& sizes) const { return with_sizes(largest, sizes); }

  auto operator<=>(const Range&) const = default;
};

// Throws an InputError if some of its problems would cut a block of quantised weights.
void require_whole_blocks(const Range& range);

// Cuts a box into at most this many cells, where tiles end: finely among small sizes, and at
// multiples of large powers of two among large ones. The first axis runs fastest.
class Cells {
 public:
  Cells(const Box& box, std::size_t most);

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Box operator[](std::size_t index) const;
  // The next one along an axis, if there is one.
  [[nodiscard]] std::optional<std::size_t> after(std::size_t index, std::size_t axis) const;

  // Neighbours that have the same label become one box. Cells with no label are left out.
  using Labels = std::vector<std::optional<std::size_t>>;
  [[nodiscard]] std::vector<std::pair<Box, std::size_t>> joined(Labels labels) const;

 private:
  std::array<std::vector<std::int64_t>, max_axes> edges_;  // a cell starts just past one
};

// Every size in the box, if there are at most that many. Otherwise about that many, with its
// corners, and with every kind of alignment in each cell.
std::vector<Sizes> sizes_throughout(const Box& box, std::size_t most);

// A few sizes that stand for the box: its corners, and even ratios in between, on round numbers.
std::vector<Sizes> landmarks_of(const Box& box);

}  // namespace clsweep
