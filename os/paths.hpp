#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace clsweep {

// All our text is UTF-8, which on Windows is not how a path reads a plain string.
inline std::filesystem::path path_of(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

}  // namespace clsweep
