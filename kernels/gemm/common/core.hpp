#pragma once

#include "kernels/gemm/common/planner.hpp"

namespace clsweep::gemm {

// One way to multiply. Each is a GEMM family, and several are the heart of a convolution family
// too. Problems here are row-major.
class Core {
 public:
  Core() = default;
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;
  virtual ~Core() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual bool portable() const { return true; }
  [[nodiscard]] virtual Trust trust_on(const Device& /*device*/) const {
    return portable() ? Trust::always : Trust::winners_only;
  }
  // Whether a single work-item fills the SIMD lanes, so that its helpers should too.
  [[nodiscard]] virtual bool works_in_vectors() const { return false; }
  // Whether it reads its operands through images.cl. Its parameter PACK, if any, is packing.hpp's.
  [[nodiscard]] virtual bool reads_images() const { return false; }
  // Its own files: those that come before the common ones, and those that come after.
  [[nodiscard]] virtual Files prelude() const { return {}; }
  [[nodiscard]] virtual Files files() const = 0;

  // How it reads a constant A or B fastest.
  [[nodiscard]] virtual PreparedAs best_copy(Constant /*operand*/) const {
    return PreparedAs::row_contiguous;
  }

  [[nodiscard]] virtual Answer offer(const Gemm& problem, const Device& device,
                                     Operands operands) const = 0;
  virtual MainKernel prepare(Planner& planner, const Config& config) const = 0;

  // For matrices. Weights of another type lie alike for most cores, so that a range can mix those.
  [[nodiscard]] PreparedAs copy_for(const Gemm& problem) const;
  // The same, or an image if the config wants that.
  [[nodiscard]] PreparedAs copy_for(const Gemm& problem, const Config& config) const;
  [[nodiscard]] bool reads(PreparedAs copy) const {
    return copy != PreparedAs::image || reads_images();
  }
  // The offer for the problem as it lies once its constant operand is prepared.
  [[nodiscard]] Answer offer_on_matrices(Gemm problem, const Device& device) const;

  [[nodiscard]] Plan plan(Planner&& planner, const Config& config) const;
};

std::shared_ptr<const Family> gemm_family(const Core& core);

}  // namespace clsweep::gemm
