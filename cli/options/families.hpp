// The options that add families, and choose among them.
#pragma once

#include "cli/command.hpp"
#include "kernels/family.hpp"
#include "workloads/workloads.hpp"

namespace clsweep::cli {

inline const Option family_option{"family", "FILE", "add a kernel family of your own; may repeat"};
inline const Option only_option{"only", "FAMILY", "only this kernel family; may repeat"};
inline const Option forbid_option{"forbid", "FAMILY",
                                  "never use this family, such as winograd; may repeat"};

// Those that --family names. Each file is read once.
const Families& own_families(const Arguments& arguments);
// All but the forbidden ones; and of those, the ones that --only names.
Families allowed_families(const Arguments& arguments);
Families chosen_families(const Arguments& arguments);

// Of each forbidden family that would have taken none of the problems anyway.
void warn_of_idle_forbid(const Arguments& arguments, const Workload& workload,
                         const std::vector<Device>& devices);

// Its name, such as "gemm".
std::string_view operation_served_by(const Family& family);

}  // namespace clsweep::cli
