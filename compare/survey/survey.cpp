#include "compare/survey/survey.hpp"

#include <fmt/format.h>

#include <random>
#include <sstream>

#include "compare/compare.hpp"
#include "compare/diagnosis/doctor.hpp"
#include "compare/survey/anonymity.hpp"
#include "db/exchange.hpp"
#include "kernels/notation.hpp"
#include "os/drivers.hpp"
#include "os/machine.hpp"
#include "reports/wording.hpp"
#include "worker/conformance.hpp"
#include "worker/deadline.hpp"
#include "worker/pool.hpp"

namespace clsweep {
namespace {

// Of the time, for each device. What a step leaves goes to those after it.
constexpr double doctor_share = 0.2;
constexpr double conformance_share = 0.3;
constexpr double sweep_share = 0.3;
constexpr double comparison_share = 0.2;

Workload common_problems(const Device& device) {
  const std::int64_t side = device.shares_host() ? 512 : 2048;
  const Direction direction{.image = 28, .filter = 3, .pad_before = 1, .pad_after = 1};
  return {{Gemm{.m = side, .n = side, .k = side}},
          {Gemm{.m = side, .n = side, .k = side, .type = Type::f16}},
          {Gemm{.m = 1, .n = 2 * side, .k = 2 * side, .b_transposed = true}},
          {Conv{.n = side / 128, .c = 128, .k = 128, .y = direction, .x = direction}}};
}

class ScratchFolder {
 public:
  ScratchFolder() { fs::create_directory(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] fs::path database() const { return path_ / "results.db"; }

 private:
  fs::path path_ =
      os::private_temporary_folder() / fmt::format("survey-{:08x}", std::random_device()());
};

class Surveyor {
 public:
  Surveyor(const Installation& installation, const SurveyOrder& order)
      : installation_(installation),
        order_(order),
        anonymiser_(Anonymiser::for_this_machine(installation)),
        store_(Store::for_writing(folder_.database())),
        survey_{CLSWEEP_VERSION, os::system_name(), installation.devices()} {
    std::set<std::string> seen;
    for (const LocalDevice& local : order.chosen) {
      if (!seen.insert(local.device.hardware).second) continue;
      const auto& twins = cards_.emplace_back(same_hardware(installation, local.device));
      shares_left_ +=
          static_cast<double>(twins.size()) * (doctor_share + conformance_share + sweep_share +
                                               (twins.size() > 1 ? comparison_share : 0));
    }
  }

  Survey run() && {
    Survey::Step drivers{"doctor"};
    take_findings(examine_drivers(installation_, os::has_compatibility_pack()), drivers);
    if (drivers.state == StepState::failed) survey_.steps.push_back(drivers);
    on_each_device("doctor", doctor_share, &Surveyor::examine);
    on_each_device("conformance", conformance_share, &Surveyor::conform);
    on_each_device("sweep", sweep_share, &Surveyor::tune);
    for (const auto& twins : cards_) {
      const std::string& id = twins.front().device.id;
      if (twins.size() == 1) {
        survey_.steps.push_back(
            {"comparison", id, StepState::skipped,
             "There is no layer to compare with: no other implementation has this device."});
      } else {
        take_step({"comparison", id}, comparison_share * static_cast<double>(twins.size()),
                  [&](Survey::Step& step) { compare_twins(twins, step); });
      }
    }
    write();
    return std::move(survey_);
  }

 private:
  void write() const {
    std::ostringstream records;
    export_json(store_, {}, records);
    json::value all = parse_json(records.str());
    all.get_object()[survey_field] = to_json(survey_);
    anonymiser_.clean(all);
    json::object more;
    more[survey_field] = all.at(survey_field);
    replace_file(order_.file,
                 [&](std::ostream& out) { out << export_text(export_from(all), more); });
  }

  void take_step(Survey::Step planned, double share,
                 const std::function<void(Survey::Step&)>& work) {
    const double start = now();
    step_end_ = start + (order_.end - start) * share / std::max(shares_left_, share);
    shares_left_ -= share;
    Survey::Step& step = survey_.steps.emplace_back(std::move(planned));
    const auto fail = [&](const std::string& why) {
      step.state = StepState::failed;
      step.message = why;
    };
    if (os::interrupted()) return fail("The survey was interrupted.");
    write();
    order_.on_start(step);
    try {
      const Deadline deadline(step_end_);
      work(step);
    } catch (const Stopped&) {
      fail(os::interrupted() ? "The survey was interrupted." : "It ran out of time.");
    } catch (const std::runtime_error& error) {
      fail(printable(error.what()));
    }
    step.seconds = now() - start;
  }

  void on_each_device(const char* name, double share,
                      void (Surveyor::*work)(const LocalDevice&, Survey::Step&)) {
    for (const auto& twins : cards_) {
      for (const LocalDevice& local : twins)
        take_step({name, local.device.id}, share,
                  [&](Survey::Step& step) { (this->*work)(local, step); });
    }
  }

  void take_findings(const std::vector<Finding>& findings, Survey::Step& step) {
    if (step.state == StepState::running) step.state = StepState::done;
    for (const Finding& finding : findings) {
      survey_.doctor.push_back({std::string(severity_names[finding.severity]), finding.code,
                                printable(finding.subject), printable(finding.message)});
      if (finding.severity != Severity::error || step.state == StepState::failed) continue;
      step.state = StepState::failed;
      step.message = printable(finding.message);
    }
  }

  void examine(const LocalDevice& local, Survey::Step& step) {
    store_.merge(local.device);
    take_findings(examine_device(local), step);
    if (step.state == StepState::done)
      take_findings(prove_families(local, folder_.database()), step);
  }

  // Each family gets a first case before any gets a second, and the time may end at any point.
  void conform(const LocalDevice& local, Survey::Step& step) {
    const Device& device = local.device;
    const ConformanceSettings settings{.cases = 4,
                                       .max_size = 100,
                                       .jobs = order_.sweeps.jobs.value_or(default_jobs(device)),
                                       .limits = {.build_seconds = 40, .launch_seconds = 15}};
    std::vector<ConformanceResult> cases;
    std::map<std::string, std::size_t> rows;
    for (const auto& family : order_.families) {
      rows[family->name()] = survey_.conformance.size();
      survey_.conformance.push_back({device.id, family->name()});
      try {
        std::ranges::move(conformance_cases(device, *family, settings), std::back_inserter(cases));
      } catch (const Declined& reason) {
        survey_.conformance.back().declined = reason.what();
      }
    }
    std::ranges::stable_sort(cases, {}, &ConformanceResult::seed);
    std::int64_t passed = 0;
    std::int64_t failed = 0;
    const auto note = [&](const ConformanceResult& result) {
      const Case& subject = result.subject;
      ++(result.report.ok() ? passed : failed);
      if (result.report.ok()) {
        ++survey_.conformance[rows.at(subject.family)].passed;
        return;
      }
      survey_.faults.push_back({device.id, subject.family,
                                fmt::format("--only {} --max-size {} --seed {} --cases 1",
                                            subject.family, settings.max_size, result.seed),
                                to_string(subject), subject.config, to_string(result.report)});
    };
    try {
      check_conformance(local, cases, settings, note);
    } catch (const Stopped&) {
      if (passed + failed == 0 || os::interrupted()) throw;
    }
    step.state = failed > 0 || passed == 0 ? StepState::failed : StepState::done;
    step.message = fmt::format("{} passed, and {} failed.", counted(passed, "case"), failed);
    if (const auto left = std::ssize(cases) - passed - failed; left > 0)
      step.message += fmt::format(" There was no time for {} more.", left);
  }

  // The same for every implementation of a card.
  [[nodiscard]] Workload problems_for(const Device& device) const {
    const auto twins = same_hardware(installation_, device);
    Workload workload =
        order_.workload.empty() ? common_problems(twins.front().device) : order_.workload;
    std::erase_if(workload, [&](const WorkloadEntry& entry) {
      return offers_for(order_.families, entry.problem, device).empty();
    });
    if (workload.empty()) throw std::runtime_error("Every family declines every problem.");
    return workload;
  }

  void tune(const LocalDevice& local, Survey::Step& step) {
    constexpr double share_before_the_deadline = 0.95;
    SweepOptions options = order_.sweeps;
    options.budget_seconds = share_before_the_deadline * (step_end_ - now());
    options.interrupted = [] { return os::interrupted() || Deadline::has_passed(); };
    std::string warnings;
    options.on_warning = [&](const std::string& text) {
      warnings += " Warning: " + printable(text) + '.';
    };
    const Workload workload = problems_for(local.device);
    const SweepSummary summary = sweep(local, workload, order_.families, store_, options);
    std::int64_t tried = 0;
    std::int64_t failed = 0;
    std::int64_t tuned = 0;
    for (const TunedProblem& problem : summary.problems) {
      tried += problem.evaluated;
      failed += problem.failed;
      if (!problem.result || !problem.result->choices.front().timing) continue;
      ++tuned;
      const Choice& winner = problem.result->choices.front();
      survey_.speeds.push_back({local.device.id, to_string(problem.entry.problem), winner.family,
                                gflops(problem.entry.problem, winner.timing->time_us),
                                problem.gain_of(winner).value_or(Gain{.speed_up = 0}).speed_up});
    }
    if (os::interrupted()) throw Stopped();
    const bool has_failed = !summary.failure.empty() && !Deadline::has_passed();
    step.state = has_failed || tuned == 0 ? StepState::failed : StepState::done;
    step.message = fmt::format(
        "It tuned {} of {}, in {}, of which {} failed.{}{}", tuned,
        counted(std::ssize(workload), "problem"), counted(tried, "trial"), failed,
        has_failed ? " It ended early: " + printable(summary.failure) + '.' : "", warnings);
  }

  void compare_twins(const std::vector<LocalDevice>& twins, Survey::Step& step) {
    const auto comparisons =
        compare(twins, problems_for(twins.front().device), order_.families, store_, order_.sweeps);
    step.state = StepState::done;
    for (const Comparison& comparison : comparisons) {
      step.message += (step.message.empty() ? "" : " ") + verdict_on(comparison);
      if (totals_of(comparison).problems == 0) step.state = StepState::failed;
    }
  }

  const Installation& installation_;
  const SurveyOrder& order_;
  Anonymiser anonymiser_;
  ScratchFolder folder_;
  Store store_;
  Survey survey_;
  std::vector<std::vector<LocalDevice>> cards_;  // each one's implementations, the native one first
  double shares_left_ = 0;
  double step_end_ = 0;
};

}  // namespace

Survey take_survey(const Installation& installation, const SurveyOrder& order) {
  return Surveyor(installation, order).run();
}

}  // namespace clsweep
