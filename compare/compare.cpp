#include "compare/compare.hpp"

#include <fmt/core.h>

#include <list>
#include <utility>

#include "compare/timed_config.hpp"
#include "db/range_ranking.hpp"
#include "db/ranking.hpp"
#include "reports/stored.hpp"
#include "worker/allowances.hpp"
#include "worker/pool.hpp"

namespace clsweep {
namespace {

// Two runs of one kernel on one driver differ by about this much.
constexpr double least_noise = 0.03;
// Of configs that fail, on one side of one problem.
constexpr int max_attempts = 3;

// One side's worker, and the configs that it has entered for the problem at hand.
class Competitor {
 public:
  Competitor(const LocalDevice& local, const Families& families, Store& store,
             const SweepOptions& options)
      : local_(local), families_(families), store_(store), options_(options), worker_(local, {}) {
    store.merge(local.device);
  }

  [[nodiscard]] const Device& device() const { return local_.device; }
  std::list<TimedConfig>& timed_configs() { return timed_configs_; }

  // A failure is stored, so that the config is not served again.
  const TimedConfig& enter(const Case& subject) {
    for (const TimedConfig& known : timed_configs_) {
      if (known.subject().family == subject.family && known.subject().config == subject.config)
        return known;
    }
    const TimedConfig& timed = timed_configs_.emplace_back(
        worker_, subject, options_.max_launch_seconds.value_or(usual_max_launch_seconds(device())));
    if (const Report& report = timed.report(); is_failure(report.outcome)) {
      store_.record(Trial{.subject = subject_of(subject),
                          .outcome = report.outcome,
                          .checked = true,
                          .message = report.message,
                          .origin = here_and_now()});
    }
    return timed;
  }

  // What would be served here. If there is nothing, `run` says why.
  const TimedConfig* enter_own(const Problem& problem, Run& run) try {
    require_fit(problem, device());
    for (int attempt = 1;; ++attempt) {
      const Choice choice = rank(store_, families_, device(), problem).choices.front();
      run.match = choice.match;
      const TimedConfig& timed = enter(dense_case(problem, choice.family, choice.config));
      if (!is_failure(timed.report().outcome) || attempt == max_attempts) return &timed;
      run = timed.run();
    }
  } catch (const InputError& reason) {
    run = {.outcome = Outcome::skipped, .message = reason.what()};
    return nullptr;
  } catch (const Declined& reason) {
    if (run.outcome == Outcome::ok) run = {.outcome = Outcome::skipped, .message = reason.what()};
    return nullptr;
  }

  // Why it cannot run here; empty if it may.
  [[nodiscard]] std::string objection_to(const Case& subject) const try {
    const Family& family = *find_family(families_, subject.family);
    const auto answer = family.offer(subject.problem, device());
    if (const auto* offer = std::get_if<Offer>(&answer)) {
      for (const auto& parameter : offer->space.parameters()) {
        const auto given = subject.config.find(parameter.name);
        if (given != subject.config.end() &&
            std::ranges::count(parameter.values, given->second) == 0)
          return fmt::format("it does not offer that value of {}", parameter.name);
      }
    }
    programs_of(subject, family, device());
    const auto trial = store_.find_trial(subject_of(subject));
    return trial && store_.has_failed(trial->subject)
               ? to_string(Report{trial->outcome, trial->message})
               : "";
  } catch (const Declined& reason) {
    return reason.what();
  }

  // With each parameter that has only one value here, such as NVIDIA's register cap, set to that.
  [[nodiscard]] Case without_what_it_lacks(Case subject) const {
    const auto answer = find_family(families_, subject.family)->offer(subject.problem, device());
    if (const auto* offer = std::get_if<Offer>(&answer)) {
      for (const auto& parameter : offer->space.parameters()) {
        if (parameter.values.size() == 1) subject.config[parameter.name] = parameter.values.front();
      }
    }
    return subject;
  }

  // Its winners and its trials by their times, then its defaults.
  [[nodiscard]] std::vector<Case> best_cases(const Problem& problem) const {
    constexpr std::int64_t trials_considered = 300;
    const auto choices = rank(store_, families_, device(), problem).choices;
    std::vector<Case> cases{dense_case(problem, choices.front().family, choices.front().config)};
    for (const Trial& trial :
         store_.best_trials(device().target, to_string(problem), trials_considered)) {
      const Family* family = find_family(families_, trial.subject.family);
      if (family != nullptr && family->hash() == trial.subject.family_hash)
        cases.push_back(dense_case(problem, family->name(), trial.subject.config));
    }
    for (const Choice& choice : choices)
      cases.push_back(dense_case(problem, choice.family, choice.config));
    return cases;
  }

  // Side by side, since a layer may take many seconds over each. A failure shows again later.
  void build_ahead(const Workload& workload, const Competitor& first) {
    BuildPool pool(local_, {}, options_.jobs.value_or(default_jobs(device())));
    std::set<std::vector<std::string>> known;
    for (const WorkloadEntry& entry : workload) {
      for (const Competitor* owner : {&std::as_const(*this), &first}) {
        const auto subject = first_valid_case(*owner, entry.problem);
        if (subject && known.insert(programs_for(*subject)).second) pool.submit(0, *subject);
      }
    }
    while (pool.outstanding() > 0) {
      if (!std::ranges::all_of(pool.collect(1),
                               [](const auto& built) { return built.report.has_value(); }))
        throw Stopped();
    }
  }

  // Half as many at once as a sweep builds, so that they do not slow each other.
  void time_builds(const std::vector<std::pair<Case, Run*>>& wanted) {
    BuildPool pool(local_, {}, std::max(1, options_.jobs.value_or(default_jobs(device())) / 2));
    std::map<std::vector<std::string>, std::int64_t> tickets;
    std::multimap<std::int64_t, Run*> waiting;
    for (const auto& [subject, run] : wanted) {
      const auto [entry, is_new] = tickets.emplace(programs_for(subject), tickets.size());
      if (is_new) pool.submit(entry->second, subject, Action::build_afresh);
      waiting.emplace(entry->second, run);
    }
    while (pool.outstanding() > 0) {
      for (const auto& built : pool.collect(1)) {
        if (!built.report) throw Stopped();
        for (auto [next, end] = waiting.equal_range(built.ticket);
             next != end && built.report->ok(); ++next)
          next->second->build_seconds = built.report->timing.time_us / 1e6;
      }
    }
  }

  Side summary(const std::vector<ComparedProblem>& problems) {
    Side side{.device = device(), .failures = failures_on(store_, device().target, problems)};
    for (const ProbeKind& kind : probe_kinds) {
      const Report report = worker_.ask(probe_request(probe_names.find(kind.name).value()));
      if (report.ok()) {
        side.probes.emplace(kind.name, report.reading);
      } else {
        side.failures.push_back(
            {fmt::format("the probe {}", kind.name), report.outcome, 1, report.message});
      }
    }
    return side;
  }

 private:
  [[nodiscard]] std::vector<std::string> programs_for(const Case& subject) const {
    return programs_of(subject, *find_family(families_, subject.family), device());
  }

  // The best of `owner` that may run here.
  [[nodiscard]] std::optional<Case> first_valid_case(const Competitor& owner,
                                                     const Problem& problem) const try {
    for (const Case& best : owner.best_cases(problem)) {
      Case subject = without_what_it_lacks(best);
      if (objection_to(subject).empty()) return subject;
    }
    return std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;  // enter_own() says why
  }

  [[nodiscard]] Subject subject_of(const Case& subject) const {
    return {device().target, to_string(subject.problem), subject.family,
            find_family(families_, subject.family)->hash(), subject.config};
  }

  const LocalDevice& local_;
  const Families& families_;
  Store& store_;
  const SweepOptions& options_;
  Worker worker_;
  std::list<TimedConfig> timed_configs_;
};

// What one row of one comparison is waiting for.
struct Pending {
  Both<const TimedConfig*> own{};
  Both<const TimedConfig*> shared{};
};

Both<const TimedConfig*> enter_shared(Competitor& first, Competitor& second, ComparedProblem& row) {
  int attempts = 0;
  const auto cases = first.best_cases(row.problem);
  row.lacking = second.objection_to(cases.front());
  for (const Case& best : cases) {
    const Case subject = second.without_what_it_lacks(best);
    std::string objection = second.objection_to(subject);
    if (objection.empty()) {
      const Both<const TimedConfig*> both{&first.enter(subject), &second.enter(subject)};
      if (both[0]->report().ok() && both[1]->report().ok()) return both;
      objection = to_string(both[1]->report());
      ++attempts;
    }
    if (row.lacking.empty()) row.lacking = objection;
    if (attempts == max_attempts) break;
  }
  return {};
}

// Adds a row to each comparison. All sides' configs take their turns in the same rounds.
void measure(const WorkloadEntry& entry, std::list<Competitor>& sides,
             std::vector<Comparison>& comparisons) {
  for (Competitor& side : sides) side.timed_configs().clear();
  Run first_run;
  const TimedConfig* first = sides.front().enter_own(entry.problem, first_run);
  std::vector<Pending> pending;
  auto second = sides.begin();
  for (Comparison& comparison : comparisons) {
    ComparedProblem& row = comparison.problems.emplace_back(
        ComparedProblem{entry.problem, entry.count, entry.name, {first_run}});
    Pending& waiting =
        pending.emplace_back(Pending{{first, (++second)->enter_own(entry.problem, row.own[1])}});
    if (std::ranges::all_of(waiting.own, [](const TimedConfig* own) {
          return own != nullptr && own->report().ok();
        }))
      waiting.shared = enter_shared(sides.front(), *second, row);
  }
  for (int round = 0; round < comparison_rounds; ++round) {
    for (Competitor& side : sides)
      std::ranges::for_each(side.timed_configs(), &TimedConfig::time_a_round);
  }
  for (std::size_t i = 0; i < comparisons.size(); ++i) {
    ComparedProblem& row = comparisons[i].problems.back();
    const auto& [own, shared] = pending[i];
    for (const int side : {0, 1}) {
      if (own[side] == nullptr) continue;
      const Match match = row.own[side].match;
      row.own[side] = own[side]->run();
      row.own[side].match = match;
    }
    if (shared[0] != nullptr) row.shared = {shared[0]->run(), shared[1]->run()};
  }
}

void time_builds(Competitor& competitor, std::span<Comparison> comparisons, int side) {
  std::vector<std::pair<Case, Run*>> wanted;
  for (Comparison& comparison : comparisons) {
    for (ComparedProblem& row : comparison.problems) {
      Run& run = row.own[side];
      if (run.timing) wanted.emplace_back(dense_case(row.problem, run.family, run.config), &run);
    }
  }
  competitor.time_builds(wanted);
}

}  // namespace

std::vector<LocalDevice> same_hardware(const Installation& installation, const Device& chosen) {
  std::vector<LocalDevice> twins = installation.entries;
  std::erase_if(twins,
                [&](const LocalDevice& local) { return local.device.hardware != chosen.hardware; });
  std::ranges::stable_sort(twins, {}, [&](const LocalDevice& local) {
    return std::pair(local.device.layered, local.device.id != chosen.id);
  });
  return twins;
}

Workload untuned_part(const Workload& workload, const Store& store, const Families& families,
                      const Device& device) {
  Workload missing = workload;
  std::erase_if(missing, [&](const WorkloadEntry& entry) {
    try {
      require_fit(entry.problem, device);
    } catch (const InputError&) {
      return true;
    }
    return is_tuned(store, families, device, entry.range());
  });
  return missing;
}

std::vector<Comparison> compare(const std::vector<LocalDevice>& devices, const Workload& workload,
                                const Families& families, Store& store,
                                const SweepOptions& options) {
  std::list<Competitor> sides;
  std::vector<Comparison> comparisons;
  for (const LocalDevice& local : devices) {
    sides.emplace_back(local, families, store, options);
    if (sides.size() == 1) continue;
    comparisons.push_back({.method = Method::alternating,
                           .pairing = pairing_of(devices.front().device, local.device),
                           .least_noise = least_noise});
  }
  for (Competitor& side : sides) side.build_ahead(workload, sides.front());
  for (const WorkloadEntry& entry : workload) measure(entry, sides, comparisons);

  time_builds(sides.front(), comparisons, 0);
  const Side first = sides.front().summary(comparisons.front().problems);
  auto second = sides.begin();
  for (Comparison& comparison : comparisons) {
    time_builds(*++second, {&comparison, 1}, 1);
    comparison.sides = {first, second->summary(comparison.problems)};
  }
  const Origin origin = here_and_now();
  for (Comparison& comparison : comparisons) {
    comparison.origin = origin;
    store.merge(StoredComparison{first.device.target, comparison.sides[1].device.target, origin,
                                 to_text(to_json(comparison))});
  }
  return comparisons;
}

}  // namespace clsweep
