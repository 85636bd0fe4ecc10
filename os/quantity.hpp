// Amounts as people write them. Each is nothing unless it is well formed and above 0.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace clsweep {

// From "90", "500ms", "1.5s", "5m", "1h30m" or "7d".
std::optional<double> parse_seconds(const std::string& text);
// From "512M" or "2G".
std::optional<std::int64_t> parse_bytes(const std::string& text);

}  // namespace clsweep
