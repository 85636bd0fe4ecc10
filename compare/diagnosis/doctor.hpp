#pragma once

#include "os/files.hpp"
#include "worker/installation.hpp"

namespace clsweep {

enum class Severity : std::uint8_t { ok, note, warning, error };
inline constexpr Names<Severity, 4> severity_names{{"ok", "note", "warning", "error"}};

struct Finding {
  Severity severity;
  std::string code;     // for scripts
  std::string subject;  // a driver, a platform or a device
  std::string message;
  std::string cure;
};

// From what loading each driver showed. `has_pack` is os::has_compatibility_pack().
std::vector<Finding> examine_drivers(const Installation& installation,
                                     std::optional<bool> has_pack);
// Runs a test kernel, and checks the driver's timer against the host's clock.
std::vector<Finding> examine_device(const LocalDevice& local);

// Checks the families that need a proof on this device and lack one, and stores what comes of it.
// The database is written only then.
std::vector<Finding> prove_families(const LocalDevice& local, const fs::path& database);

}  // namespace clsweep
