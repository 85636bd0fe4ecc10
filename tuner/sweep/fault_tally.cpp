#include "tuner/sweep/fault_tally.hpp"

#include <fmt/core.h>

namespace clsweep {

void FaultTally::note(const Family& family, const Trial& trial) {
  constexpr int max_resets = 3;
  Record& record = records_[family.name()];
  record.built_in = family.built_in();
  if (trial.outcome == Outcome::ok && trial.checked) record.has_passed = true;
  if (!is_failure(trial.outcome)) return;
  const auto add_to = [&](Failures& failures) {
    if (failures.count++ == 0)
      failures.first = fmt::format("{}: {}", to_string(trial.subject.config), trial.message);
  };
  add_to(record.any);
  if (trial.outcome == Outcome::wrong) add_to(record.wrong);
  // The first trial of a family that is not portable is its probe.
  if (family.built_in() && !family.portable() && trial.outcome > Outcome::wrong)
    record.fatal = true;
  if (trial.outcome == Outcome::device_lost && ++resets_ == max_resets) {
    throw DeviceUnstable(
        fmt::format("{} was lost {} times, so its sweep has ended. The last time: {}",
                    context_.device.name, max_resets, trial.message));
  }
}

bool FaultTally::has_given_up_on(const Family& family) const {
  constexpr int max_failures_without_a_pass = 5;
  const auto found = records_.find(family.name());
  if (found == records_.end() || found->second.has_passed) return false;
  return found->second.fatal || found->second.any.count >= max_failures_without_a_pass;
}

void FaultTally::warn() const {
  const std::string& device = context_.device.name;
  const auto& say = context_.options.on_warning;
  for (const auto& [family, record] : records_) {
    const auto& [count, first] = record.any;
    if (count > 0 && !record.has_passed) {
      say(fmt::format("no config of the family {} worked on {} ({} failed). The first: {}", family,
                      device, count, first));
    } else if (count > 0 && !record.built_in) {
      say(fmt::format("{} of the configs of the family {} failed on {}. The first: {}", count,
                      family, device, first));
    }
    if (record.wrong.count == 0) continue;
    say(
        fmt::format("{} of the configs of the family {} gave wrong results on {}, and will not be "
                    "served. The first: {}",
                    record.wrong.count, family, device, record.wrong.first));
  }
}

}  // namespace clsweep
