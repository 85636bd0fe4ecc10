#include "cli/service/shard.hpp"

#include "os/error.hpp"

namespace clsweep::cli {

Shard::Shard(const std::string& text) {
  const auto slash = std::min(text.find('/'), text.size());
  const auto position = to_number<std::size_t>(text.substr(0, slash));
  count = to_number<std::size_t>(text.substr(std::min(slash + 1, text.size()))).value_or(0);
  if (!position || count == 0 || *position > count) {
    throw InputError("--shard '" + text + "' must be I/N with I from 0 to N, such as 2/8");
  }
  index = *position % count;
}

Workload Shard::part_of(Workload workload) const {
  std::ranges::sort(workload, std::greater(), [](const WorkloadEntry& entry) {
    return std::pair(flops(entry.problem) * static_cast<double>(entry.count), entry.range());
  });
  // Dealt like cards: each shard has one budget, and most of it goes to building configs, so the
  // number of problems matters more than their size.
  Workload part;
  for (std::size_t i = 0; i < workload.size(); ++i) {
    if (i % count == index) part.push_back(std::move(workload[i]));
  }
  return part;
}

}  // namespace clsweep::cli
