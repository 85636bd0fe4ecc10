#pragma once

#include "os/files.hpp"

namespace clsweep {

// The UTF-8 text of a file that a user named, gzipped or not. Throws an InputError if it cannot be
// read or is longer than the limit.
std::string read_input_file(const fs::path& path, std::size_t max_bytes);

}  // namespace clsweep
