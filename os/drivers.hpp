// How this operating system finds OpenCL drivers.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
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

// A function of the OpenCL loader that this process has loaded; null if it has none of that name.
void* loader_function(const char* name);

// Whether `address` lies in another driver than `library`. Windows' loader cannot be kept from
// opening the installed ones too.
bool is_other_driver(const void* address, const std::string& library);

// Whether the system resets a GPU whose kernel runs for two seconds.
#ifdef _WIN32
inline constexpr bool resets_busy_gpus = true;
#else
inline constexpr bool resets_busy_gpus = false;
#endif

// Whether Microsoft's app package with OpenCLOn12 is installed. Nothing where it cannot be.
std::optional<bool> has_compatibility_pack();

// Tells apart what OpenCLOn12, whose library holds `address`, depends on: its compiler, and the
// Direct3D drivers of this vendor's adapters.
std::string direct3d_build_id(const void* address, std::uint32_t vendor_id);

// The file of the loaded library or program that holds `address`.
std::filesystem::path file_holding(const void* address);

// Tells apart two builds of the loaded library that holds `address`.
std::string library_build_id(const void* address);

}  // namespace clsweep::os
