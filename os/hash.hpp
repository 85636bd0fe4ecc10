#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace clsweep {

// Sixteen hex digits that are the same on every platform and in every release.
std::string hash_of(std::string_view bytes);
// The same as a number, for one of many seeds.
std::uint64_t number_from(std::string_view bytes, std::uint64_t seed);

}  // namespace clsweep
