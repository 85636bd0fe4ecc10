#include "worker/conformance.hpp"

#include "checking/random_cases.hpp"
#include "worker/pool.hpp"

namespace clsweep {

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
      result.report = built.report->ok() ? check_thoroughly(worker, result.subject) : *built.report;
    }
  }
  return results;
}

}  // namespace clsweep
