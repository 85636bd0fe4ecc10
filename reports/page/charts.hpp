// Charts of comparisons that have the same first side.
#pragma once

#include <span>

#include "reports/document.hpp"
#include "wire/comparison.hpp"

namespace clsweep {

Chart ratio_chart(std::span<const Comparison> comparisons);
Chart roofline_chart(std::span<const Comparison> comparisons);

}  // namespace clsweep
