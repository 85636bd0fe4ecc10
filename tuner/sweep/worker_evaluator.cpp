#include "tuner/sweep/worker_evaluator.hpp"

namespace clsweep {

WorkerEvaluator::WorkerEvaluator(const LocalDevice& local, const WorkerLimits& limits, int jobs)
    : device_(local.device), jobs_(jobs), worker_(local, limits), pool_(local, limits, jobs) {}

double WorkerEvaluator::typical_build_seconds() const {
  if (durations_.empty()) return 1;
  // The upper quartile: some builds only find their program in the cache.
  std::vector<double> recent(
      durations_.end() - std::min<std::ptrdiff_t>(32, std::ssize(durations_)), durations_.end());
  std::ranges::sort(recent);
  return recent[recent.size() * 3 / 4];
}

std::optional<RegisterPressure> WorkerEvaluator::pressure_of(const Case& subject,
                                                             const Family& family) const {
  const auto programs = programs_of(subject, family, device_);
  if (const auto known = pressures_.find(programs); known != pressures_.end()) return known->second;
  // Programs that were built for different cases get the benefit of the doubt.
  const bool is_built =
      std::ranges::all_of(programs, [&](const std::string& key) { return built_.contains(key); });
  return is_built ? std::optional(RegisterPressure()) : std::nullopt;
}

void WorkerEvaluator::build(const Case& subject, const Family& family, Done done) {
  auto programs = programs_of(subject, family, device_);
  for (auto& [ticket, order] : orders_) {
    // One SPIR-V program may fail with one local size and work with another.
    if (family.built_in() && order.programs == programs)
      return order.waiting.push_back(std::move(done));
  }
  orders_[next_ticket_] = {std::move(programs), {std::move(done)}};
  pool_.submit(next_ticket_++, subject);
}

void WorkerEvaluator::collect_builds(double seconds) {
  for (const auto& [ticket, report, took] : pool_.collect(seconds)) {
    const Order order = std::move(orders_.extract(ticket).mapped());
    if (report && report->ok()) {
      built_.insert(order.programs.begin(), order.programs.end());
      pressures_[order.programs] = report->pressure;
      durations_.push_back(took);
    }
    for (const Done& done : order.waiting)
      done(report, took / static_cast<double>(order.waiting.size()));
  }
}

void WorkerEvaluator::cancel_builds() {
  pool_.cancel();
  for (const auto& [ticket, order] : std::exchange(orders_, {})) {
    for (const Done& done : order.waiting) done(std::nullopt, 0);
  }
}

}  // namespace clsweep
