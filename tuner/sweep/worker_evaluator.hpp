#pragma once

#include "tuner/sweep/evaluator.hpp"
#include "worker/pool.hpp"

namespace clsweep {

// One worker that times and checks, and a pool that builds. It remembers which programs are built,
// and cases that run the same programs share one build.
class WorkerEvaluator final : public Evaluator {
 public:
  WorkerEvaluator(const LocalDevice& local, const WorkerLimits& limits, int jobs);

  Report ask(const Request& request) override { return worker_.ask(request); }
  [[nodiscard]] double busy_seconds() const override { return worker_.busy_seconds(); }
  [[nodiscard]] int jobs() const override { return jobs_; }
  [[nodiscard]] int builds_under_way() const override { return pool_.outstanding(); }
  [[nodiscard]] double typical_build_seconds() const override;
  [[nodiscard]] std::optional<RegisterPressure> pressure_of(const Case& subject,
                                                            const Family& family) const override;
  void build(const Case& subject, const Family& family, Done done) override;
  void collect_builds(double seconds) override;
  void cancel_builds() override;

 private:
  struct Order {
    std::vector<std::string> programs;
    std::vector<Done> waiting;
  };

  const Device& device_;
  int jobs_;
  Worker worker_;
  BuildPool pool_;
  std::map<std::int64_t, Order> orders_;
  std::int64_t next_ticket_ = 0;
  std::set<std::string> built_;
  std::map<std::vector<std::string>, RegisterPressure> pressures_;  // by an order's programs
  std::vector<double> durations_;
};

}  // namespace clsweep
