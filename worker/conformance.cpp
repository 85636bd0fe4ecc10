#include "worker/conformance.hpp"

#include "checking/random_cases.hpp"
#include "worker/pool.hpp"

namespace clsweep {
namespace {

// Winograd's transforms mix neighbours, and so spread what is not finite.
Report check_all_inputs(Worker& worker, const Case& subject, const Family& family) {
  Report report = check_thoroughly(worker, subject);
  if (!report.ok() || !family.sums_directly()) return report;
  report = worker.ask({.action = Action::check, .subject = subject, .inputs = Inputs::non_finite});
  if (!report.ok()) report.message = "with infinities and NaNs in the inputs, " + report.message;
  return report;
}

}  // namespace

std::vector<ConformanceResult> conformance_cases(const Device& device, const Family& family,
                                                 const ConformanceSettings& settings) {
  std::vector<ConformanceResult> cases;
  for (std::int64_t i = 0; i < settings.cases; ++i) {
    const std::uint64_t seed = settings.first_seed + i;
    const auto drawn = conformance_case(family, device, seed, settings.max_size);
    if (const auto* declined = std::get_if<Declined>(&drawn)) throw Declined(*declined);
    cases.push_back({seed, std::get<Case>(drawn)});
  }
  return cases;
}

void check_conformance(const LocalDevice& local, std::vector<ConformanceResult>& cases,
                       const ConformanceSettings& settings,
                       const std::function<void(const ConformanceResult&)>& done) {
  const Families families = with_built_in(local.own_families);
  BuildPool pool(local, settings.limits, settings.jobs);
  for (std::int64_t i = 0; i < std::ssize(cases); ++i) pool.submit(i, cases[i].subject);
  Worker worker(local, settings.limits);
  while (pool.outstanding() > 0) {
    for (const auto& built : pool.collect(1)) {
      if (!built.report) throw Stopped();
      ConformanceResult& result = cases[built.ticket];
      const Family& family = *find_family(families, result.subject.family);
      result.report =
          built.report->ok() ? check_all_inputs(worker, result.subject, family) : *built.report;
      done(result);
    }
  }
}

std::vector<ConformanceResult> run_conformance(const LocalDevice& local, const Family& family,
                                               const ConformanceSettings& settings) {
  auto results = conformance_cases(local.device, family, settings);
  check_conformance(local, results, settings, [](const ConformanceResult&) {});
  return results;
}

}  // namespace clsweep
