#include "os/drivers.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <fstream>
#include <span>
#include <sstream>

#include "os/files.hpp"
#include "os/system.hpp"

namespace clsweep::os {
namespace {

std::string library_named_in(const fs::path& icd_file) {
  std::string library;
  std::ifstream file(icd_file);
  std::getline(file >> std::ws, library);
  return library.substr(0, library.find_last_not_of(" \t\r") + 1);
}

std::string build_id_note(const dl_phdr_info& library) {
  for (const auto& segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
    const auto* notes = reinterpret_cast<const unsigned char*>(library.dlpi_addr + segment.p_vaddr);
    const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
    for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
      const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
      at += sizeof(*note) + padded(note->n_namesz);
      if (note->n_type == NT_GNU_BUILD_ID) {
        return fmt::format("{:02x}", fmt::join(std::span(notes + at, note->n_descsz), ""));
      }
      at += padded(note->n_descsz);
    }
  }
  std::error_code unreadable;
  return fmt::format("size-{}", fs::file_size(library.dlpi_name, unreadable));
}

}  // namespace

std::vector<RegisteredDriver> drivers_at(const fs::path& path) {
  std::vector<fs::path> files{path};
  if (fs::is_directory(path)) {
    files.assign(fs::directory_iterator(path), {});
    std::ranges::sort(files);
  } else if (path.extension() != ".icd") {
    return {{path.string(), path.string()}};
  }
  std::vector<RegisteredDriver> drivers;
  for (const auto& file : files) {
    if (file.extension() == ".icd") drivers.push_back({library_named_in(file), file.string()});
  }
  return drivers;
}

std::vector<RegisteredDriver> installed_drivers() {
  std::vector<RegisteredDriver> drivers;
  std::istringstream named(environment("OCL_ICD_FILENAMES").value_or(""));
  for (std::string library; std::getline(named, library, ':');) {
    if (!library.empty()) drivers.push_back({library, "OCL_ICD_FILENAMES"});
  }
  const fs::path system_folder = environment("OPENCL_VENDOR_PATH").value_or("/etc/OpenCL/vendors");
  fs::path vendors = environment("OCL_ICD_VENDORS").value_or(system_folder.string());
  if (vendors.extension() == ".icd" && !fs::exists(vendors)) vendors = system_folder / vendors;
  if (vendors != system_folder || fs::exists(vendors))
    std::ranges::move(drivers_at(vendors), std::back_inserter(drivers));
  return drivers;
}

std::string load_error(const std::string& library) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread
  return dlopen(library.c_str(), RTLD_LAZY) == nullptr ? dlerror() : "";
}

void* loader_function(const char* name) { return dlsym(RTLD_DEFAULT, name); }

bool is_other_driver(const void* /*address*/, const std::string& /*library*/) { return false; }

std::optional<bool> has_compatibility_pack() { return std::nullopt; }

std::string direct3d_build_id(const void* /*address*/, std::uint32_t /*vendor_id*/) { return ""; }

std::filesystem::path file_holding(const void* address) {
  Dl_info found{};
  return dladdr(address, &found) == 0 ? "" : found.dli_fname;
}

std::string library_build_id(const void* address) {
  struct Search {
    std::uintptr_t address;
    std::string id;
  } search{reinterpret_cast<std::uintptr_t>(address), ""};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* state) {
        auto& [wanted, id] = *static_cast<Search*>(state);
        for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
          if (wanted - library->dlpi_addr - segment.p_vaddr >= segment.p_memsz) continue;
          id = build_id_note(*library);
          return 1;
        }
        return 0;
      },
      &search);
  return search.id;
}

}  // namespace clsweep::os
