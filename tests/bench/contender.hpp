// One library that takes part in the comparison.
#pragma once

#include <functional>

#include "checking/reference.hpp"
#include "device/opencl/api.hpp"

namespace clsweep::bench {

// One problem, with its data already on the device.
struct Prepared {
  std::function<void()> call;  // through the library's public API
  std::function<void()> wait;
  std::function<std::vector<std::byte>()> output;
};

// A library's algorithms for one problem, of which the fastest counts. None if it cannot run it.
using Ways = std::vector<Prepared>;

struct Contender {
  std::string name;
  std::string version;
  // Null for an operation that it lacks.
  std::function<Ways(const Gemm&, const Reference&)> gemm;
  std::function<Ways(const Conv&, const Reference&)> conv;
};

// A dense problem as a row-major BLAS call, in which `a` and `b` may have traded places.
struct RowMajor {
  explicit RowMajor(const Gemm& given)
      : problem(as_row_major(given)),
        call(dense_call(problem)),
        a(given.layout == Layout::row ? Role::a : Role::b),
        b(given.layout == Layout::row ? Role::b : Role::a) {}

  Gemm problem;
  Call call;
  Role a;
  Role b;
};

Contender clsweep_contender(cl_command_queue queue, bool tuned);
// `tuned` is a folder that holds the results of CLBlast's tuners.
Contender clblast_contender(cl_command_queue queue, const std::optional<std::string>& tuned = {});
Contender openblas_contender();
Contender onednn_contender();
Contender cublas_contender();
Contender cudnn_contender();
Contender dlprimitives_contender(cl_command_queue queue);

}  // namespace clsweep::bench
