#pragma once

#include <vector>

#include "kernels/notation.hpp"

namespace clsweep {

using Workload = std::vector<WorkloadEntry>;

struct BuiltInWorkload {
  std::string_view name;
  std::string_view description;
};

inline constexpr auto built_in_workloads = std::to_array<BuiltInWorkload>({
    {"gemm", "square, skinny, odd and batched products from benchmarks and transformers"},
});

// A built-in workload by its name, or else a file. Errors name the file, the line and the key.
Workload load_workload(const std::string& name_or_path);

// One problem a line, and comments after "#".
Workload parse_workload(const std::string& text, const std::string& source);

// Joins entries with the same problem, adding their counts.
Workload without_repeats(const Workload& workload);

// A few common shapes, small enough for this device to tune in a minute.
Workload starter_workload(const Device& device);

// The text of a file in this folder.
std::string_view workload_file(std::string_view path);

}  // namespace clsweep
