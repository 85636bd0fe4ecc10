// How reports put sides, ratios and times into words.
#pragma once

#include "wire/comparison.hpp"

namespace clsweep {

// The shortest that tell the two apart: implementations, then labels, drivers or models.
Both<std::string> names_of(const Comparison& comparison);

// Such as "1 config" or "2 configs".
std::string counted(std::int64_t count, std::string_view noun);
// Three digits, with no exponent.
std::string figure(double value);
std::string ratio_text(const std::optional<Ratio>& ratio);
std::string date_text(std::int64_t seconds_since_1970);

// In one sentence.
std::string verdict_on(const Comparison& comparison);
// What makes up the gap, and what the probes say of it. May be empty.
std::string explanation_of(const Comparison& comparison);
// How it was measured, and whether the sides are one piece of hardware.
std::string method_of(const Comparison& comparison);

}  // namespace clsweep
