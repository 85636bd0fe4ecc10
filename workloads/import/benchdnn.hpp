#pragma once

#include "workloads/import/import.hpp"

namespace clsweep::benchdnn {

// The options in force, without their dashes, and with one value each.
class Options {
 public:
  void set(std::string_view name, std::string_view value) { values_[name] = value; }
  // An empty value restores the default.
  [[nodiscard]] std::string_view get(std::string_view name, std::string_view usual = "") const {
    const auto found = values_.find(name);
    return found == values_.end() || found->second.empty() ? usual : found->second;
  }

 private:
  std::map<std::string_view, std::string_view> values_;
};

// They change what is computed, and no problem of ours has them.
inline constexpr auto dropped_options = std::to_array<std::string_view>(
    {"strides", "attr-zero-points", "attr-dropout", "attr-rounding-mode"});

// `driver` is as in --conv, or empty if none was named.
Problem problem_from(std::string_view driver, std::string_view descriptor, const Options& options,
                     Import& import);

// The geometry and the layout of a descriptor, such as "mb8ic3ih224oc64kh7sh2ph3". A transposed
// layer gives the convolution from its output to its input.
Conv conv_from(std::string_view descriptor, bool transposed, const Options& options,
               Import& import);
// Whether some of the output would see nothing but padding that the descriptor does not ask for.
bool only_fits_deconvolution(std::string_view descriptor);
// The forward product of "mb8ic512oc1000".
Gemm inner_product_from(std::string_view descriptor, const Options& options);
// The geometry, layout and bias of "12x128x64:12x64x128".
Gemm gemm_from(std::string_view descriptor, const Options& options, Import& import);

}  // namespace clsweep::benchdnn
