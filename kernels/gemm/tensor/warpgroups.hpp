// What the cores that use Hopper's wgmma share. See warpgroups_kernel.cl.
#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

constexpr std::int64_t ring_line_bytes = 128;
// Alignment, drafts of the maps, and barriers.
constexpr std::int64_t ring_bookkeeping_bytes = 1792;
// Each work-group first writes its tensor maps, and waits until the copy engine sees them.
constexpr double ring_start_us(bool gathers) { return gathers ? 0.25 : 2; }

class WarpgroupCore : public Core {
 public:
  [[nodiscard]] PreparedAs best_copy(Constant /*operand*/) const final {
    return PreparedAs::k_major;
  }
  [[nodiscard]] Files prelude() const final { return {"gemm/tensor/ptx.cl"}; }
  [[nodiscard]] bool portable() const final { return false; }
  [[nodiscard]] Trust trust_on(const Device& device) const final;

 protected:
  struct Shape {
    std::int64_t tile_m, tile_n;
    std::int64_t width;             // of one instruction
    std::int64_t factor_registers;  // that hold its first operand, or 0 if that is in the ring
    std::int64_t gatherers;         // work-items, or 0 for the copy engine
  };

  [[nodiscard]] static std::optional<std::string> objection(const Device& device);
  // After K has been split. Takes WARPGROUPS, STAGES, RESIDENT and BAND from the config.
  static MainKernel kernel_for(Planner& planner, const Config& config, const Shape& shape);
};

}  // namespace clsweep::gemm
