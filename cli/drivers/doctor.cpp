#include "compare/diagnosis/doctor.hpp"

#include <fmt/core.h>

#include "cli/drivers/commands.hpp"
#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/output.hpp"
#include "os/drivers.hpp"

namespace clsweep::cli {
namespace {

int run_doctor(const Arguments& arguments) {
  const Installation installation = discover(added_drivers(arguments));
  auto findings = examine_drivers(installation, os::has_compatibility_pack());
  for (const LocalDevice& local : arguments.has("device")
                                      ? installation.select(*arguments.text("device"))
                                      : installation.entries) {
    std::ranges::move(examine_device(local), std::back_inserter(findings));
    if (findings.back().severity == Severity::error) continue;
    std::ranges::move(prove_families(local, database_path(arguments)),
                      std::back_inserter(findings));
  }

  std::string text;
  json::array data;
  for (const auto& [severity, code, subject, message, cure] : findings) {
    text += fmt::format("{:<8} {}: {}\n", severity_names[severity], printable(subject),
                        printable(message));
    if (!cure.empty()) text += fmt::format("{:<8} Cure: {}\n", "", printable(cure));
    data.emplace_back(json::object{{"severity", severity_names[severity]},
                                   {"code", code},
                                   {"subject", printable(subject)},
                                   {"message", printable(message)},
                                   {"cure", printable(cure)}});
  }
  print(arguments, data, text);
  return std::ranges::count(findings, Severity::error, &Finding::severity) > 0 ? 1 : 0;
}

}  // namespace

Command doctor_command() {
  return {"doctor",
          "",
          "Say what is wrong with the OpenCL set-up, and the cure.",
          "--icd ./libOpenCL.so",
          {{"device", "DEVICE", "run test kernels only on this one (default: all)"},
           icd_option,
           database_option},
          run_doctor};
}

}  // namespace clsweep::cli
