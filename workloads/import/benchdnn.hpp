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

// The geometry and the layout of a descriptor, such as "mb8ic3ih224oc64kh7sh2ph3".
Conv conv_from(std::string_view descriptor, const Options& options, Import& import);
// The same, and the bias, of "12x128x64:12x64x128".
Gemm gemm_from(std::string_view descriptor, const Options& options, Import& import);

}  // namespace clsweep::benchdnn
