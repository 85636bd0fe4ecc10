#include "compare/diagnosis/doctor.hpp"

#include <fmt/core.h>

#include "checking/awkward_cases.hpp"
#include "db/proofs.hpp"
#include "kernels/notation.hpp"
#include "os/drivers.hpp"
#include "worker/worker.hpp"

namespace clsweep {
namespace {

constexpr const char* pack_name = "the OpenCL, OpenGL and Vulkan Compatibility Pack";

Finding on_empty_platform(const std::string& platform) {
  if (contains(platform, "rusticl")) {
    return {
        Severity::warning, "rusticl-not-enabled", platform,
        "It lists no device, since none of its drivers is enabled.",
        "Set RUSTICL_ENABLE to your driver: iris, radeonsi, nouveau, panfrost, zink or llvmpipe."};
  }
  if (contains(platform, "Clover")) {
    return {Severity::note, "no-devices", platform, "It lists no device, which is usual.",
            "None is needed. Mesa's newer implementation is rusticl."};
  }
  return {Severity::warning, "no-devices", platform, "It loads, but lists no device.",
          "Check that the hardware is present, that its kernel driver is loaded, and that you may "
          "use it: "
          "on Linux, the groups render and video; in a container, its device nodes."};
}

std::optional<Finding> on_driver(const DriverState& state) {
  const auto& [library, source, environment] = state.driver;
  const std::string subject = library.empty() ? "the OpenCL loader" : library;
  if (contains(state.crash, "libOpenCL.so") || contains(state.crash, "such as OpenCL.dll")) {
    return Finding{
        Severity::error, "no-loader", "the OpenCL loader", "It is missing: " + state.crash,
        "Install it: ocl-icd-libopencl1 on Debian. On Windows it comes with a GPU's driver, "
        "or put Khronos's OpenCL.dll beside clsweep.exe."};
  }
  if (!state.crash.empty()) {
    return Finding{
        Severity::error, "driver-crashes", subject,
        "It crashed or hung as it was loaded: " + state.crash,
        source.empty()
            ? "Update or remove the OpenCL driver that was installed last."
            : fmt::format("Update or reinstall it, or remove {}. Until then it can bring "
                          "down any program that uses OpenCL.",
                          source)};
  }
  if (!state.load_error.empty()) {
    return Finding{
        Severity::error, "missing-library", source,
        fmt::format("It names {}, which cannot be loaded: {}", library, state.load_error),
        "Install the package that holds that library and what it needs, correct the path, or "
        "remove the entry."};
  }
  if (state.platforms.empty() && !library.empty()) {
    return Finding{Severity::warning, "no-platform", subject,
                   "It loads, but offers no OpenCL platform.",
                   "Check that it is an OpenCL driver, and that its hardware and its kernel driver "
                   "are present."};
  }
  return std::nullopt;
}

std::optional<Finding> on_openclon12(const Installation& installation, bool has_pack) {
  const auto lists_it = [](const DriverState& state) {
    return state.platforms.contains("OpenCLOn12");
  };
  if (std::ranges::any_of(installation.drivers, lists_it)) return std::nullopt;
  if (!has_pack) {
    return Finding{
        Severity::note, "no-compatibility-pack", "OpenCLOn12", "It is not installed.",
        fmt::format("To compare with OpenCL on Direct3D 12, install {} from the Microsoft Store.",
                    pack_name)};
  }
  return Finding{Severity::warning, "old-loader", "OpenCLOn12",
                 "It is installed, but this OpenCL.dll does not list it: an old loader does not "
                 "look in app packages.",
                 "Put a current OpenCL.dll, from Khronos's OpenCL SDK, beside clsweep.exe."};
}

Finding on_test_kernel(const Device& device, const Report& report) {
  if (report.outcome == Outcome::wrong) {
    return {Severity::error, "wrong-result", device.id,
            "A test kernel came out wrong: " + report.message,
            "Update the driver, and undo any overclocking. If it stays wrong, tell the driver's "
            "authors."};
  }
  if (runs_on_direct3d(device) && contains(report.message, "has no compiler")) {
    return {Severity::error, "no-compiler", device.id,
            "OpenCLOn12 cannot load CLOn12Compiler.dll, so it builds nothing.",
            fmt::format("Reinstall {}. For a build of your own, put Mesa's CLOn12Compiler.dll "
                        "beside OpenCLOn12.dll.",
                        pack_name)};
  }
  return {Severity::error, "kernel-fails", device.id,
          "A test kernel did not run: " + to_string(report),
          device.implementation == "clvk"
              ? "Check that clvk finds its compiler: CLVK_CLSPV_PATH names clspv."
              : "Reinstall or update the driver, with its compiler."};
}

Finding prove(const LocalDevice& local, const Family& family, const Case& subject,
              const fs::path& database) {
  const Device& device = local.device;
  Worker worker(local, {});
  Report report = check_thoroughly(worker, subject);
  for (const Case& awkward : awkward_cases(subject, family, device)) {
    if (report.ok()) report = check_thoroughly(worker, awkward);
  }
  Store store = Store::for_writing(database);
  store.merge(device);
  store.record(Trial{.subject = {device.target, to_string(subject.problem), family.name(),
                                 family.hash(), subject.config},
                     .outcome = report.outcome,
                     .checked = true,
                     .message = report.message,
                     .origin = here_and_now()});
  const auto what = fmt::format("{} in {}", family.name(), type_names[type_of(subject.problem)]);
  if (report.ok()) {
    return {Severity::ok, "proved", device.id,
            what + " passed its checks, and now serves without a sweep."};
  }
  return {Severity::note, "not-proved", device.id,
          fmt::format("{} does not work with this driver: {}", what, to_string(report)),
          "None is needed: other families serve. A newer driver may run it."};
}

}  // namespace

std::vector<Finding> examine_drivers(const Installation& installation,
                                     std::optional<bool> has_pack) {
  std::vector<Finding> findings;
  for (const auto& [library, source] : os::installed_drivers()) {
    if (library.empty())
      findings.push_back({Severity::error, "missing-library", source, "It names no library.",
                          "Reinstall its driver, or remove it."});
  }
  for (const DriverState& state : installation.drivers) {
    if (auto finding = on_driver(state)) findings.push_back(std::move(*finding));
    for (const auto& [platform, devices] : state.platforms) {
      if (devices == 0) findings.push_back(on_empty_platform(platform));
    }
  }
  if (std::ranges::count(findings, "no-loader", &Finding::code) > 0)
    return {*std::ranges::find(findings, "no-loader", &Finding::code)};
  if (auto finding = has_pack ? on_openclon12(installation, *has_pack) : std::nullopt)
    findings.push_back(std::move(*finding));
  if (installation.entries.empty()) {
    findings.push_back(
        {Severity::error, "no-driver", "OpenCL", "No driver offers a device.",
         "Install your GPU's OpenCL driver, or PoCL for the CPU (on Debian, pocl-opencl-icd). "
         "For one that is not registered, use --icd PATH."});
  }
  return findings;
}

std::vector<Finding> examine_device(const LocalDevice& local) try {
  const Device& device = local.device;
  Worker worker(local, {.build_seconds = 60, .launch_seconds = 20});
  if (const Report report = worker.ask(probe_request(Probe::answer)); !report.ok())
    return {on_test_kernel(device, report)};
  std::vector<Finding> findings{
      {Severity::ok, "ok", device.id, device.name + " ran a test kernel correctly."}};
  const Report timer = worker.ask(probe_request(Probe::timer));
  if (!timer.ok() || timer.reading < 0.2 || timer.reading > 1.5) {
    findings.push_back(
        {Severity::warning, "timer-lies", device.id,
         timer.ok() ? fmt::format("Its events' times are {:.3g} times what the host's clock shows.",
                                  timer.reading)
                    : "Its events' times cannot be read: " + to_string(timer),
         "None is needed for clsweep, which uses the host's clock. Do not trust other tools' "
         "profiles on this driver until an update mends it."});
  }
  return findings;
} catch (const WorkerTrouble& trouble) {
  return {on_test_kernel(local.device, {Outcome::crashed, trouble.what()})};
}

std::vector<Finding> prove_families(const LocalDevice& local, const fs::path& database) try {
  const Device& device = local.device;
  std::vector<Finding> findings;
  for (const auto& family : built_in_families()) {
    if (may_be_default(*family, device, false) || !may_be_default(*family, device, true)) continue;
    for (const Problem& problem : proof_problems(*family, device)) {
      const Answer answer = family->offer(problem, device);
      const auto* offer = std::get_if<Offer>(&answer);
      if (offer == nullptr ||
          is_trusted(Store::for_reading(database), device, *family, type_of(problem)))
        continue;
      const Case subject = dense_case(problem, family->name(), offer->default_config);
      findings.push_back(prove(local, *family, subject, database));
    }
  }
  return findings;
} catch (const std::runtime_error& error) {
  return {{Severity::warning, "not-proved", local.device.id,
           fmt::format("Its matrix units could not be proved: {}", error.what()),
           "If the database cannot be written, name another with --db."}};
}

}  // namespace clsweep
