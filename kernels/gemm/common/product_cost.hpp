// The cost model of a product that is cut into tiles. Problems here are row-major.
#pragma once

#include "kernels/cost.hpp"
#include "kernels/gemm/common/planner.hpp"

namespace clsweep::gemm {

inline double real(std::int64_t count) { return static_cast<double>(count); }

// How a kernel walks through a product. Cycles are those of a whole unit.
struct Tiling {
  std::int64_t tile_m = 1;
  std::int64_t tile_n = 1;
  std::int64_t step = 1;  // along K
  std::int64_t split = 1;
  std::int64_t band = 1;
  bool can_join = false;  // see joining.cl
  // Factors on what each operand costs in traffic with memory.
  double a_traffic = 1;
  double b_traffic = 1;

  double step_cycles = 0;        // for which one work-group keeps its unit busy
  double tile_cycles = 0;        // once for each tile, apart from storing it
  double start_us = 0;           // once for the launch
  double least_step_cycles = 0;  // that one work-group takes, however idle its unit is
  double steps_ahead = 1;        // whose loads are under way

  // What one work-group takes up, which limits how many share a unit.
  double work_items = 1;
  double registers = 32;  // of a work-item
  double local_bytes = 0;
  double most_resident = 32;
  // With so many work-items on it, a unit runs at half its speed.
  double items_for_half_speed = 64;
};

class ProductCost {
 public:
  // Windows read each element many times over, so their traffic with memory is left to the caller.
  ProductCost(const Gemm& problem, const Device& device, Operands operands = Operands::strided);

  [[nodiscard]] const Rates& rates() const { return rates_; }
  [[nodiscard]] const Supply& supply() const { return supply_; }
  [[nodiscard]] double element_bytes() const { return element_bytes_; }
  // Of an element of A or B, as it is stored, and the instructions that decode it.
  [[nodiscard]] double stored_bytes(Role role) const {
    return role == Role::a ? a_element_bytes_ : b_element_bytes_;
  }
  [[nodiscard]] double decoding(Role role) const;
  // In instructions. Some types take several.
  [[nodiscard]] double multiply_add() const { return multiply_add_; }
  // The same with that value of DOT.
  [[nodiscard]] double multiply_add(std::int64_t dot) const;

  // With its launch, and with the reduction if K is split.
  [[nodiscard]] double time_us(const Tiling& tiling) const;
  // Of a launch that copies these operands. 0 for neither.
  [[nodiscard]] double packing_us(bool a, bool b) const;
  // Of adding up the parts of K.
  [[nodiscard]] double reduction_us(double parts) const;

 private:
  [[nodiscard]] bool joins(const Tiling& tiling) const;
  [[nodiscard]] double joining_us(const Tiling& tiling, double parts) const;
  [[nodiscard]] double resident_groups(const Tiling& tiling) const;
  [[nodiscard]] double wave_us(const Tiling& tiling, double groups, double steps) const;
  [[nodiscard]] double traffic_bytes(const Tiling& tiling, double tiles_at_once) const;

  Gemm problem_;
  bool reads_memory_;
  Rates rates_;
  Supply supply_;
  std::int64_t most_joined_bytes_;
  double element_bytes_;
  double multiply_add_;
  double a_bytes_, b_bytes_, c_bytes_;
  double a_element_bytes_, b_element_bytes_;
  double sums_bytes_;  // of C, before it is narrowed
};

// Whether dense tensors, or a prepared copy, give the operand whole, aligned runs of this many
// elements.
bool a_is_aligned(const Gemm& problem, std::int64_t elements);
bool b_is_aligned(const Gemm& problem, std::int64_t elements);

}  // namespace clsweep::gemm
