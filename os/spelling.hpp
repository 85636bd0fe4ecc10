#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clsweep {

// The end of an error's message: "; did you mean NAME?", or `otherwise` if no name is close.
std::string did_you_mean(std::string_view typed, const std::vector<std::string_view>& names,
                         std::string_view otherwise = "");

}  // namespace clsweep
