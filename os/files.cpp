#include "os/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <sstream>
#include <tuple>
#include <vector>

#include "os/error.hpp"
#include "os/hash.hpp"
#include "os/paths.hpp"
#include "os/quantity.hpp"
#include "os/system.hpp"
#include "os/text.hpp"

namespace clsweep {

fs::path default_database() {
  if (const auto path = os::environment("CLSWEEP_DB")) return path_of(*path);
  return os::user_data_folder() / "clsweep" / "results.db";
}

fs::path cache_folder() {
  if (const auto path = os::environment("CLSWEEP_CACHE")) return path_of(*path);
  return os::user_cache_folder() / "clsweep";
}

std::uintmax_t cache_limit() {
  const auto given = os::environment("CLSWEEP_CACHE_LIMIT");
  if (!given) return default_cache_limit;
  if (const auto bytes = to_number<std::uintmax_t>(*given)) return *bytes;
  if (const auto bytes = parse_bytes(*given)) return *bytes;
  throw InputError(
      fmt::format("CLSWEEP_CACHE_LIMIT '{}' must be a size, such as 512M or 2G", *given));
}

void replace_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  const fs::path draft = fs::path(path) += fmt::format(".{:08x}.tmp", std::random_device()());
  try {
    std::ofstream out(draft, std::ios::binary);
    if (out) write(out);
    out.close();
    if (!out) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    }
    fs::rename(draft, path);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

fs::path cache_entry(const fs::path& cache, std::string_view shelf, std::string_view key) {
  return cache.empty() ? fs::path() : cache / shelf / hash_of(key);
}

std::optional<std::string> read_cache_entry(const fs::path& path) {
  std::ifstream in(path, std::ios::binary);
  std::string checksum;
  std::getline(in, checksum);
  std::ostringstream bytes;
  bytes << in.rdbuf();
  if (hash_of(bytes.view()) != checksum) return std::nullopt;
  std::error_code read_only;
  fs::last_write_time(path, fs::file_time_type::clock::now(), read_only);
  return std::move(bytes).str();
}

void write_cache_entry(const fs::path& path, std::string_view bytes) {
  try {
    fs::create_directories(path.parent_path());
    replace_file(path, [&](std::ostream& out) { out << hash_of(bytes) << '\n' << bytes; });
  } catch (const std::system_error&) {
    return;  // A read-only or full cache costs only time.
  }
}

void trim_cache(const fs::path& folder, std::uintmax_t max_bytes) {
  std::error_code error;  // Another process may be trimming too.
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> files;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const auto size = entry.file_size(error);
    if (!error) files.emplace_back(entry.last_write_time(error), size, entry.path());
  }
  std::ranges::sort(files, std::greater<>());
  std::uintmax_t total = 0;
  for (const auto& [time, size, path] : files) {
    total += size;
    if (total > max_bytes) fs::remove(path, error);
  }
}

void ShelfWriter::write(const fs::path& entry, std::string_view bytes) {
  constexpr std::uintmax_t shares = 64;
  if (entry.empty() || bytes.size() > max_bytes_) return;
  write_cache_entry(entry, bytes);
  untrimmed_ += bytes.size();
  if (untrimmed_ < max_bytes_ / shares) return;
  untrimmed_ = 0;
  trim_cache(entry.parent_path(), max_bytes_ - max_bytes_ / shares);
}

}  // namespace clsweep
