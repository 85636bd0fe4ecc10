#include <fmt/core.h>

#include <utility>

#include "workloads/import/benchdnn.hpp"

namespace clsweep::benchdnn {
namespace {

// The batch's extents, then rows and columns.
using Extents = std::vector<std::int64_t>;

constexpr std::size_t max_extents = 12;

Extents extents_from(std::string_view text) {
  Extents extents;
  for (const std::string_view piece : split(text, 'x'))
    extents.push_back(whole_number("the size", piece));
  return extents;
}

std::int64_t product(std::span<const std::int64_t> extents) {
  std::int64_t all = 1;
  for (const std::int64_t extent : extents) {
    all *= extent;
    if (all > max_elements) throw Inexpressible(fmt::format("a batch above {}", max_elements));
  }
  return all;
}

// A tag lists the axes a, b, c... from the slowest to the fastest.
bool is_transposed(std::string_view tag, const Extents& extents) {
  if (tag == "any" || tag == "abx") return false;
  const std::string plain = std::string("abcdefghijkl").substr(0, extents.size());
  std::string order = tag == "axb" ? "a" + plain.substr(2) + "b" : std::string(tag);
  if (std::ranges::is_permutation(order, plain)) {
    std::erase_if(order,
                  [&](char axis) { return axis < plain.end()[-2] && extents.at(axis - 'a') == 1; });
    if (std::ranges::is_sorted(order)) return false;
    std::swap(order.end()[-2], order.end()[-1]);
    if (std::ranges::is_sorted(order)) return true;
  }
  throw Inexpressible(fmt::format("the layout {:.40} for {} axes", tag, extents.size()));
}

Extents result_of(const Extents& a, const Extents& b) {
  if (a.size() < 2 || a.size() > max_extents || b.size() != a.size())
    throw InputError("a benchdnn product is MxK:KxN, with as many batch extents before each");
  if (a.back() != b.end()[-2])
    throw InputError(fmt::format("K is {} in A and {} in B", a.back(), b.end()[-2]));
  Extents c = a;
  c.back() = b.back();
  for (std::size_t i = 0; i + 2 < a.size(); ++i) {
    if (a[i] != b[i] && a[i] != 1 && b[i] != 1)
      throw InputError(fmt::format("the batch extents {} and {} differ", a[i], b[i]));
    if (a[i] == 1) c[i] = b[i];
  }
  return c;
}

// Bit i of the mask is set if the bias varies along axis i.
Bias bias_from(const Options& options, std::size_t axes, Import& import) {
  if (options.get("bia-dt", "undef") == "undef") return Bias::none;
  const std::int64_t mask = whole_number("--bia_mask", options.get("bia_mask", "2"));
  if (mask == 1 << (axes - 1)) return Bias::per_column;
  if (mask == 1 << (axes - 2)) return Bias::per_row;
  import.drop(fmt::format("the bias of --bia_mask={}", mask));
  return Bias::none;
}

}  // namespace

Gemm gemm_from(std::string_view descriptor, const Options& options, Import& import) {
  const std::string text = lower_case(std::string(descriptor));
  const Pieces tensors = split(text, ':');
  const Extents a = extents_from(tensors[0]);
  const Extents b = tensors.size() > 1 ? extents_from(tensors[1]) : Extents();
  const Extents c = result_of(a, b);
  if (tensors.size() > 3 || (tensors.size() == 3 && extents_from(tensors[2]) != c))
    throw Inexpressible("a result that is not the size of A times B");

  const auto batch_of = [](const Extents& all) { return product({all.begin(), all.end() - 2}); };
  const bool by_columns = is_transposed(options.get("dtag", "any"), c);
  Gemm problem{.m = c.end()[-2],
               .n = c.back(),
               .k = a.back(),
               .batch = batch_of(c),
               .layout = by_columns ? Layout::column : Layout::row,
               .a_transposed = is_transposed(options.get("stag", "any"), a) != by_columns,
               .b_transposed = is_transposed(options.get("wtag", "any"), b) != by_columns,
               .bias = bias_from(options, c.size(), import)};
  if (batch_of(b) == 1 && !by_columns && !problem.a_transposed && problem.bias != Bias::per_row) {
    // Matrices that follow each other and share B are one taller matrix.
    problem.m *= std::exchange(problem.batch, 1);
  } else if (batch_of(a) != problem.batch || batch_of(b) != problem.batch) {
    import.drop("broadcasting: each product has an A and a B of its own");
  }
  return problem;
}

}  // namespace clsweep::benchdnn
