#pragma once

#include <atomic>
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
// CLSWEEP_CACHE_LIMIT, else the default, in bytes. Throws an InputError if it is no size.
inline constexpr std::uintmax_t default_cache_limit = std::uintmax_t{1} << 30;
std::uintmax_t cache_limit();

// Readers see the old file or the whole new one. Throws if it cannot be written.
void replace_file(const fs::path& path, const std::function<void(std::ostream&)>& write);

// Where one shelf of a cache keeps what belongs to `key`. Empty, and always a miss, if `cache` is.
fs::path cache_entry(const fs::path& cache, std::string_view shelf, std::string_view key);

// Cache entries carry a checksum. One that is damaged, or that could not be saved, is a miss.
std::optional<std::string> read_cache_entry(const fs::path& path);
void write_cache_entry(const fs::path& path, std::string_view bytes);

// Removes the files of a folder that were used longest ago until the rest fit.
void trim_cache(const fs::path& folder, std::uintmax_t max_bytes);

// Writes the entries of one shelf, and keeps it to a size. Trimming lists the folder, so it is done
// only each time that a small share of the limit has been written. Safe from many threads.
class ShelfWriter {
 public:
  explicit ShelfWriter(std::uintmax_t max_bytes) : max_bytes_(max_bytes), untrimmed_(max_bytes) {}

  void write(const fs::path& entry, std::string_view bytes);

 private:
  std::uintmax_t max_bytes_;
  std::atomic<std::uintmax_t> untrimmed_;
};

}  // namespace clsweep
