#pragma once

#include <filesystem>

#include "db/sqlite.hpp"

namespace clsweep {

// The version of the database's format: 0 for an empty file. Throws an InputError if the file is
// not ours, or is newer than this release.
std::int64_t format_version(const sqlite::Connection& database, const std::filesystem::path& path);

// Brings an empty or older database up to this release's format.
void migrate(const sqlite::Connection& database, const std::filesystem::path& path);

}  // namespace clsweep
