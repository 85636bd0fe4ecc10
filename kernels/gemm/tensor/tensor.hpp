#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

// One kind of matrix unit, for pipeline.cl.
struct MatrixUnit {
  std::string name;  // of its family
  std::int64_t lanes;
  Files prelude;
  Files files;
  Trust trust = Trust::once_proved;
  // Why it cannot multiply this type on this device, if it cannot.
  std::function<std::optional<std::string>(Type, const Device&)> objection;
  std::function<void(Planner&)> prepare;  // may be empty
};

std::unique_ptr<const Core> pipeline_over(MatrixUnit unit);

// Runs anywhere, slowly, with another unit's layout of sums: formulas in `lane` and `i`. It is for
// checking the pipeline, and no built-in family uses it.
MatrixUnit plain_unit(std::string name, std::int64_t lanes, std::string row, std::string column);

// NVIDIA's tensor cores: mma from sm_75 on, and wgmma on Hopper.
const Core& mma_core();
const Core& wgmma_core();

}  // namespace clsweep::gemm
