// One library that takes part in the comparison.
#pragma once

#include <functional>
#include <optional>

#include "device/opencl/api.hpp"
#include "tuner/checking/reference.hpp"

namespace clsweep::bench {

// One problem, with its data already on the device.
struct Prepared {
  std::function<void()> call;  // through the library's public API
  std::function<void()> wait;
  std::function<std::vector<std::byte>()> output;
};

struct Contender {
  std::string name;
  std::string version;
  // Nothing if it cannot run the problem.
  std::function<std::optional<Prepared>(const Problem&, const Reference&)> prepare;
};

// A dense problem as a row-major BLAS call, in which `a` and `b` may have traded places.
struct RowMajor {
  explicit RowMajor(const Problem& given)
      : problem(as_row_major(given)),
        call(dense_call(problem)),
        a(given.layout == Layout::row ? Role::a : Role::b),
        b(given.layout == Layout::row ? Role::b : Role::a) {}

  Problem problem;
  Call call;
  Role a;
  Role b;
};

Contender clsweep_contender(cl_command_queue queue, bool tuned);
Contender clblast_contender(cl_command_queue queue);
Contender openblas_contender();
Contender onednn_contender();
Contender cublas_contender();

// The wall-clock time of back-to-back calls.
double microseconds_per_call(const Prepared& prepared, std::int64_t calls);

}  // namespace clsweep::bench
