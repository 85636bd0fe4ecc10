// The options that add drivers, choose devices and count their workers.
#pragma once

#include "cli/command.hpp"
#include "db/store.hpp"
#include "worker/installation.hpp"
#include "workloads/workloads.hpp"

namespace clsweep::cli {

inline const Option device_option{
    "device", "DEVICE", "an id, an index, part of a name, or all (default: the first GPU)"};
inline const Option icd_option{"icd", "PATH",
                               "add a driver: PATH[,label=TEXT][,VARIABLE=VALUE]...; may repeat"};
inline const Option jobs_option{"jobs", "N",
                                "workers that build side by side (default: by the cores)"};

std::optional<int> jobs(const Arguments& arguments);

// Those that --icd names.
std::vector<Driver> added_drivers(const Arguments& arguments);
// Warns of drivers that do not work.
Installation discover_and_warn(const Arguments& arguments);
// Throws unless every problem fits every chosen device.
std::vector<LocalDevice> chosen_devices(const Arguments& arguments, const Workload& workload);
// For a command that runs nothing: a stored target can be named on a machine without that device.
std::vector<Device> local_or_stored_devices(const Arguments& arguments, const Store& store);
// Throws if a problem is too large for a device, and warns if --forbid changes nothing.
void check_problems(const Arguments& arguments, const Workload& workload,
                    const std::vector<Device>& devices);

}  // namespace clsweep::cli
