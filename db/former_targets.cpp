#include "db/former_targets.hpp"

#include "db/stored_ranges.hpp"
#include "device/identity.hpp"

namespace clsweep {
namespace {

bool was_renamed(const Device& device) { return lasting_name(device) != device.name; }

std::vector<Device> former_targets(const Store& store, const Device& device) {
  auto targets = store.targets();
  std::erase_if(targets, [&](const Device& stored) {
    return stored.target == device.target || identified(stored).target != device.target;
  });
  return targets;
}

void copy_records(Store& store, const std::string& from, const std::string& to) {
  constexpr std::int64_t trials_at_once = 1000;
  const Filter former{.target = from};
  // Trials come first, since they say which winners have failed.
  for (Subject last;;) {
    auto trials = store.trials_after(last, former, trials_at_once);
    if (trials.empty()) break;
    last = trials.back().subject;
    for (Trial& trial : trials) {
      trial.subject.target = to;
      store.merge(trial);
    }
  }
  for (Winner& winner : store.winners(former)) {
    winner.subject.target = to;
    store.merge(winner);
  }
  for (StoredRange& range : stored_ranges(store, former)) {
    range.target = to;
    store.merge(range);
  }
}

}  // namespace

std::string stored_target_of(const Store& store, const Device& device) {
  if (!was_renamed(device) || store.find_target(device.target)) return device.target;
  const auto targets = former_targets(store, device);
  const auto latest = std::ranges::max_element(targets, {}, [&](const Device& former) {
    return store.connection().integer("SELECT coalesce(max(at), 0) FROM winners WHERE target = ?",
                                      {former.target});
  });
  return latest == targets.end() ? device.target : latest->target;
}

void copy_from_former_targets(Store& store, const Device& device) {
  if (!was_renamed(device)) return;
  for (const Device& former : former_targets(store, device))
    copy_records(store, former.target, device.target);
}

}  // namespace clsweep
