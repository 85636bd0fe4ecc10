#pragma once

#include "kernels/family.hpp"
#include "os/files.hpp"

namespace clsweep::own {

// Reads a family file and the code that it names. Throws an InputError that names the file and the
// key at fault.
std::shared_ptr<const Family> load_family(const fs::path& path);

}  // namespace clsweep::own
