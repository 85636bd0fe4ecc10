// The host's side of pipeline.cl, which all matrix units but wgmma share.
#pragma once

#include <span>

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

// So many warps down and across a tile, each with so many rows and columns of it.
struct WarpGrid {
  int down, across, rows, columns;
};

// One kind of matrix unit, as one device has it, for one type.
struct MatrixUnit {
  std::int64_t lanes;              // in a warp
  std::span<const WarpGrid> menu;  // the largest first
  double speed = 1;                // as a share of matrix_lanes_for()
  std::vector<int> warps_a_side{1, 2, 4};
  // NVIDIA's ldmatrix reads a fragment in one instruction, and its cp.async fills a deep ring of
  // stages. Other units have two stages, and their lanes read for themselves.
  bool moves_data = false;
  std::int64_t fragment_words = 4;  // of a lane, for 16 rows by 32 bytes of K
  std::map<std::string, std::int64_t> macros;
  std::string options;
};

using UnitAnswer = std::variant<MatrixUnit, Declined>;

// What makes a family of the pipeline.
struct UnitKind {
  std::string name;
  Files prelude;  // before the common files
  Files files;
  Trust trust = Trust::once_proved;
  std::function<UnitAnswer(Type, const Device&)> unit_for;
};

class Pipeline final : public Core {
 public:
  explicit Pipeline(UnitKind kind) : kind_(std::move(kind)) {}

  [[nodiscard]] std::string name() const override { return kind_.name; }
  [[nodiscard]] PreparedAs best_copy(Constant /*operand*/) const override {
    return PreparedAs::k_major;
  }
  [[nodiscard]] Files prelude() const override { return kind_.prelude; }
  [[nodiscard]] Files files() const override;
  [[nodiscard]] bool portable() const override { return false; }
  [[nodiscard]] Trust trust_on(const Device& /*device*/) const override { return kind_.trust; }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands operands) const override;
  MainKernel prepare(Planner& planner, const Config& config) const override;

 private:
  UnitKind kind_;
};

UnitKind wmma_kind();
UnitKind mfma_kind();
UnitKind xmx_kind();

// One of those, as `owner` has it, with units/plain.cl in place of its instruction. It runs
// anywhere, slowly. It is for checking, and no built-in family uses it.
UnitKind in_plain_code(UnitKind kind, Device owner);

}  // namespace clsweep::gemm
