#include "reports/listings.hpp"

#include <fmt/core.h>

#include "kernels/notation.hpp"

namespace clsweep {

std::string driver_text(const Device& device) {
  return device.label.empty() ? device.driver : fmt::format("{} [{}]", device.driver, device.label);
}

Table devices_table(const std::vector<Device>& devices) {
  Table table({">index", "id", "type", "name", "driver", "target", "same hardware as"});
  for (int index = 0; const Device& device : devices) {
    const Device& first = *std::ranges::find(devices, device.hardware, &Device::hardware);
    const bool guessed = pairing_of(first, device) == Pairing::guessed;
    table.add({std::to_string(index++), device.id,
               fmt::format("{}{}{}", device_type_names[device.type],
                           device.layered ? ", layered on " : "", device.layered_on),
               device.board.empty() ? device.name : device.name + ", " + device.board,
               driver_text(device), device.target,
               &first == &device ? "" : first.id + (guessed ? " (a guess, by name)" : "")});
  }
  return table;
}

Table results_table(const std::vector<Result>& results) {
  Table table({"device", "problem", "match", ">GFLOP/s", "family", "config"});
  for (const Result& result : results) {
    const auto add = [&](const std::string& device, const Range& range, const Choice& choice) {
      const auto time = choice.timing ? std::optional(choice.timing->time_us) : std::nullopt;
      const bool is_due = result.due && (!result.least || choice.inherited);
      table.add({device, (device.empty() ? "  " : "") + to_string(range),
                 fmt::format("{}{}", match_names[choice.match],
                             is_due                 ? " (due)"
                             : choice.range.empty() ? ""
                                                    : " (range)"),
                 gflops_text(range.largest, time), choice.family, to_string(choice.config)});
    };
    if (!result.least) {
      add(result.device, result.range(), result.choices.front());
      continue;
    }
    table.add({result.device, to_string(result.range()), "", "", "",
               fmt::format("{} parts, {} programs:", result.parts.size(), result.programs)});
    for (const auto& [sizes, choice] : result.parts)
      add("", Range::of(result.problem, sizes), choice);
  }
  return table;
}

std::string note_on_due(const std::vector<Result>& results) {
  const auto due = std::ranges::count_if(results, &Result::due);
  if (due == 0) return "";
  return fmt::format(
      "{} of these {} due for a new sweep, since the kernels have changed. Run: clsweep tune "
      "--due\n",
      due, due == 1 ? "is" : "are");
}

void WeightedTotal::add(std::int64_t count, std::optional<double> time_us) {
  microseconds += static_cast<double>(count) * time_us.value_or(0);
  missing += time_us ? 0 : 1;
}

std::string WeightedTotal::text() const {
  return fmt::format("{:.4g} ms{}", microseconds / 1000,
                     missing > 0 ? fmt::format(" (without {} problems)", missing) : "");
}

std::string gflops_text(const Problem& problem, std::optional<double> time_us) {
  if (!time_us) return "-";
  const double rate = gflops(problem, *time_us);
  return rate < 100 ? fmt::format("{:.3g}", rate) : fmt::format("{:.0f}", rate);
}

std::optional<double> time_of(const Result& result) {
  const auto& timing = result.choices.front().timing;
  return timing ? std::optional(timing->time_us) : std::nullopt;
}

}  // namespace clsweep
