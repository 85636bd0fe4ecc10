#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernels/notation.hpp"
#include "workloads/dimensions.hpp"

namespace clsweep {

using Workload = std::vector<WorkloadEntry>;

struct BuiltInWorkload {
  std::string_view name;
  std::string_view description;
  std::int64_t default_batch;
  // Null for one that is a file in this folder.
  Workload (*layers)(std::int64_t batch, std::int64_t length);
  std::int64_t default_length = 0;  // of a sequence; 0 if no problem depends on that
};

std::span<const BuiltInWorkload> built_in_workloads();

// A built-in workload by its name, or else a file. Errors name the file, the line and the key.
// `batch` replaces a network's own, and the n of a file's convolutions. Of `dimensions`, a built-in
// transformer takes its sequence length.
Workload load_workload(const std::string& name_or_path,
                       std::optional<std::int64_t> batch = std::nullopt,
                       const Dimensions& dimensions = {});

// Sets the n of each convolution.
Workload with_batch(Workload workload, std::optional<std::int64_t> batch);
// Training changes the weights, so this takes the key const off.
Workload with_backward_passes(const Workload& workload);

using Warn = std::function<void(const std::string&)>;
void warn_on_stderr(const std::string& message);

// Reads any format of docs/workloads.md, and warns of the lines that it cannot express in full.
Workload parse_workload(std::string text, const std::string& source,
                        const Warn& warn = warn_on_stderr);

// Joins entries with the same problem, adding their counts.
Workload without_repeats(const Workload& workload);

// For measuring. Each range gives way to a few of its sizes, which share its count: its landmarks,
// and an odd size between each two.
Workload with_ranges_sampled(const Workload& workload);

// A few common shapes, small enough for this device to tune in a minute.
Workload starter_workload(const Device& device);

// The text of a file in this folder.
std::string_view workload_file(std::string_view path);

}  // namespace clsweep
