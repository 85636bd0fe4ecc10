#include "db/verdicts.hpp"

#include "db/findings.hpp"
#include "db/winner_index.hpp"
#include "kernels/notation.hpp"

namespace clsweep {
namespace {

bool agree(const Config& a, const Config& b) {
  return std::ranges::all_of(a, [&](const auto& entry) {
    return !b.contains(entry.first) || b.at(entry.first) == entry.second;
  });
}

class Inquiry {
 public:
  Inquiry(const Store& store, const FamilyOffer& entry, const Device& device,
          const Problem& problem, const Config& config)
      : store_(store), entry_(entry), device_(device), problem_(problem), config_(config) {}

  void add_current(const Subject& version, std::vector<Trial>& found) const {
    // Planning is slow beside a look-up, and the library falls back from a refused program anyway.
    int plans_left = 4;
    for (Trial& trial : store_.failures_of(version, config_)) {
      const Reach reach = reach_against(trial);
      if (reach < Reach::program) continue;
      if (reach == Reach::config || trial.subject.problem == to_string(problem_) ||
          (plans_left-- > 0 && shares_programs(trial)))
        found.push_back(std::move(trial));
    }
  }

  // `version` holds some config of that version, which shows what parameters it had.
  void add_inherited(const Subject& version, std::vector<Trial>& found) const {
    Config then = config_;
    std::erase_if(then, [&](const auto& entry) { return !version.config.contains(entry.first); });
    const bool lost_a_parameter = then.size() < version.config.size();
    for (Trial& trial :
         store_.failures_of(version, lost_a_parameter ? std::nullopt : std::optional(then))) {
      if (reach_against(trial) == Reach::config && agree(trial.subject.config, config_) &&
          !is_cleared(trial))
        found.push_back(std::move(trial));
    }
  }

 private:
  [[nodiscard]] Reach reach_against(const Trial& trial) const {
    const bool excused = entry_.offer.is_last_resort && trial.outcome != Outcome::wrong;
    return excused && !freezes_its_machine(trial) ? Reach::nothing : reach_of(trial);
  }

  [[nodiscard]] bool shares_programs(const Trial& refused) const {
    const auto there = known_problem(refused.subject.problem);
    if (!there) return false;
    const auto suspects = program_keys(*entry_.family, device_, *there, config_);
    return !suspects.empty() &&
           std::ranges::includes(program_keys(*entry_.family, device_, problem_, config_),
                                 suspects);
  }

  // Today's kernel has passed where the other failed.
  [[nodiscard]] bool is_cleared(const Trial& failure) const {
    Subject today = failure.subject;
    today.family_hash = entry_.family->hash();
    today.config = config_;
    const auto trial = store_.find_trial(today);
    if (trial && trial->outcome == Outcome::ok && trial->checked) return true;
    return std::ranges::any_of(
        store_.winners({today.target, today.problem}), [&](const Winner& winner) {
          const Subject& won = winner.subject;
          return winner.general && won.family_hash == today.family_hash && won.config == config_;
        });
  }

  const Store& store_;
  const FamilyOffer& entry_;
  const Device& device_;
  const Problem& problem_;
  const Config& config_;
};

}  // namespace

std::set<std::string> program_keys(const Family& family, const Device& device,
                                   const Problem& problem, const Config& config) try {
  const Call given = dense_call(problem);
  const auto before = family.preparation(problem, given, device, config);
  const Plan plan = family.plan(problem, before ? before->call : given, device, config);
  std::set<std::string> keys;
  for (const Launch& launch : plan.launches) keys.insert(launch.program.key());
  return keys;
} catch (const Declined&) {
  return {};
}

bool has_verdicts(const Store& store, const std::string& target, const std::string& family) {
  return std::ranges::any_of(
      store.versions_with_failures(target, family), [&](const Subject& version) {
        return std::ranges::any_of(
            store.failures_of(version, std::nullopt),
            [](const Trial& trial) { return reach_of(trial) == Reach::config; });
      });
}

std::vector<Trial> verdicts_against(const Store& store, const FamilyOffer& entry,
                                    const Device& device, const Problem& problem,
                                    const Config& config) {
  const Family& family = *entry.family;
  const Inquiry inquiry(store, entry, device, problem, config);
  std::vector<Trial> verdicts;
  for (const Subject& version : store.versions_with_failures(device.target, family.name())) {
    if (version.family_hash == family.hash()) {
      inquiry.add_current(version, verdicts);
    } else if (family.built_in()) {  // A user edits a kernel to mend it.
      inquiry.add_inherited(version, verdicts);
    }
  }
  return verdicts;
}

}  // namespace clsweep
