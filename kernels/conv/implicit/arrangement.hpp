// How implicit GEMM finds a convolution's tensors: as they are given, or in copies.
#pragma once

#include "kernels/launches.hpp"

namespace clsweep::conv {

struct Storage {
  Extent strides;
  std::int64_t group_stride;
  std::int64_t elements;
};

// Lays out matrices of channels by pixels with the channels side by side. See regroup.cl.
struct Regrouping {
  std::int64_t matrices = 1;
  std::int64_t interleaved = 1;
  std::int64_t pixels = 1;
  std::int64_t channels = 1;
  std::int64_t padded = 1;
  bool turns = false;

  [[nodiscard]] std::int64_t elements() const { return matrices * pixels * padded; }
};

struct Arrangement {
  std::map<Part, Storage> storage;
  std::map<Part, Regrouping> copies;
  // The channels of a group that the product goes through, with any zeros after them.
  std::int64_t inputs;
  std::int64_t outputs;
  bool channels_last;  // of the tensors that are read
};

Arrangement as_given(const Conv& problem);

// The tensors that the pass reads have their channels side by side, in whole runs of this length.
// With `filter_along_k`, backward-data's filter runs along the sum, as the others' does.
Arrangement in_runs(const Conv& problem, std::int64_t run, bool filter_along_k);

struct PlannedCopy {
  Role from;
  Regrouping how;
  std::int64_t to;  // in scratch memory, in elements
};

// One launch makes one copy or two.
Launch regrouping(const std::vector<PlannedCopy>& copies, Type type, const Call& call,
                  const Device& device);

}  // namespace clsweep::conv
