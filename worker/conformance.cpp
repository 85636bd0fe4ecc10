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

std::vector<ConformanceResult> run_conformance(const LocalDevice& local, const Family& family,
                                               const ConformanceSettings& settings) {
  std::vector<ConformanceResult> results;
  for (std::int64_t i = 0; i < settings.cases; ++i) {
    const std::uint64_t seed = settings.first_seed + i;
    const auto drawn = conformance_case(family, local.device, seed, settings.max_size);
    if (const auto* declined = std::get_if<Declined>(&drawn)) throw Declined(*declined);
    results.push_back({seed, std::get<Case>(drawn)});
  }
  BuildPool pool(local, {}, settings.jobs);
  for (std::int64_t i = 0; i < settings.cases; ++i) pool.submit(i, results[i].subject);
  Worker worker(local, {});
  while (pool.outstanding() > 0) {
    for (const auto& built : pool.collect(1)) {
      if (!built.report) throw Stopped();
      ConformanceResult& result = results[built.ticket];
      result.report =
          built.report->ok() ? check_all_inputs(worker, result.subject, family) : *built.report;
    }
  }
  return results;
}

}  // namespace clsweep
