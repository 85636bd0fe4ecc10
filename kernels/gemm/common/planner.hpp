#pragma once

#include <optional>

#include "kernels/family.hpp"

namespace clsweep::gemm {

// A or B as a kernel sees it: `size` rows of k elements. See product.cl.
struct Operand {
  Role buffer;
  Placement place;
  std::int64_t size;
  bool k_major;
  bool buffer_aligned;

  // Whether all its lines start at a multiple of this many elements.
  [[nodiscard]] bool aligned_to(std::int64_t elements) const;
};

// The orientation in which a kernel wants an operand copied, or nothing to leave it where it is.
enum class Packing : std::uint8_t { none, k_major, row_contiguous };

// A family's main kernel. The arguments of product.cl come before its own.
struct MainKernel {
  std::string name;
  std::int64_t groups;
  std::int64_t group_size;
  std::vector<Argument> arguments;
  std::string options;
  bool needs_sm90a = false;
};

// Builds the plan that all GEMM families share: an optional copy of the operands, the family's own
// kernel, and a reduction if K was split.
class Planner {
 public:
  Planner(const Problem& problem, const Call& call, const Device& device);

  [[nodiscard]] const Problem& problem() const { return problem_; }  // row-major
  [[nodiscard]] const Operand& a() const { return a_; }
  [[nodiscard]] const Operand& b() const { return b_; }
  // Whether it can be read in aligned quads along its contiguous direction.
  [[nodiscard]] bool has_whole_quads(const Operand& operand) const;

  void pack(Packing a, Packing b);
  // Into at most `parts`, each a multiple of `step` deep.
  void split_k(std::int64_t parts, std::int64_t step);
  void visit_in_bands(int tile_rows) { band_ = tile_rows; }
  void fix_leading_dimensions() { fixed_lds_ = true; }
  std::int64_t reserve_scratch(std::int64_t bytes) { return plan_.reserve_scratch(bytes); }

  void define(std::string_view name, std::string_view value);
  void define(std::string_view name, std::int64_t value);
  void define(const Config& config, std::initializer_list<const char*> names);

  // Counts every matrix of the batch and every part of K.
  [[nodiscard]] std::int64_t tiles(std::int64_t tile_m, std::int64_t tile_n) const;

  Plan finish(const std::string& source, const MainKernel& kernel);

 private:
  std::int64_t add_copy(Operand& operand, Packing packing, std::vector<Argument>& arguments);
  [[nodiscard]] std::string output_definitions(bool partial) const;
  [[nodiscard]] std::vector<Argument> bias_arguments() const;
  [[nodiscard]] Launch reduction(const Placement& parts) const;

  Problem problem_;
  Call call_;
  std::int64_t helper_group_size_;
  Operand a_;
  Operand b_;
  std::int64_t split_depth_;
  std::int64_t splits_ = 1;
  bool partial_ = false;
  int band_ = 1;
  bool fixed_lds_ = false;
  std::string definitions_;
  Plan plan_;
};

// The files of a family's program: those that all share, then its own.
std::vector<std::string_view> with_common_files(std::initializer_list<std::string_view> own);

}  // namespace clsweep::gemm
