#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

namespace clsweep {

namespace fs = std::filesystem;

// CLSWEEP_DB and CLSWEEP_CACHE, else the user's folders.
fs::path default_database();
fs::path cache_folder();

// Readers see the old file or the whole new one. Throws if it cannot be written.
void replace_file(const fs::path& path, const std::function<void(std::ostream&)>& write);

// Where one shelf of a cache keeps what belongs to `key`. Empty, and always a miss, if `cache` is.
fs::path cache_entry(const fs::path& cache, std::string_view shelf, std::string_view key);

// Cache entries carry a checksum. One that is damaged, or that could not be saved, is a miss.
std::optional<std::string> read_cache_entry(const fs::path& path);
void write_cache_entry(const fs::path& path, std::string_view bytes);

// Removes the oldest files of a folder until the rest fit.
void trim_cache(const fs::path& folder, std::uintmax_t max_bytes);

}  // namespace clsweep
