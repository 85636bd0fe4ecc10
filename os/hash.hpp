#pragma once

#include <string>
#include <string_view>

namespace clsweep {

// Sixteen hex digits that are the same on every platform and in every release.
std::string hash_of(std::string_view bytes);

}  // namespace clsweep
