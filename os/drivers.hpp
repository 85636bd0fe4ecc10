// How this operating system finds OpenCL drivers.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clsweep::os {

struct RegisteredDriver {
  std::string library;  // empty if its ICD file names none
  std::string source;   // the ICD file or the variable that names it
};

// Those that the loader would open.
std::vector<RegisteredDriver> installed_drivers();
// Those of an ICD file or a folder of them. Any other path is taken for a driver's library.
std::vector<RegisteredDriver> drivers_at(const std::filesystem::path& path);

// Why a library cannot be loaded; empty if it can. This runs its code, so it is for workers.
std::string load_error(const std::string& library);

// Tells apart two builds of the loaded library that holds `address`.
std::string library_build_id(const void* address);

}  // namespace clsweep::os
