// A device, its faults and its clock, all made up, so that a sweep of minutes takes milliseconds.
#pragma once

#include <deque>

#include "db/ranking.hpp"
#include "tests/support/fixtures.hpp"
#include "tuner/sweep/sweep.hpp"

namespace clsweep {

// Its default is X=1 Y=1, and it is fastest at X=4 Y=3. Y needs no build.
class ToyFamily final : public Family {
 public:
  struct Traits {
    std::string name;
    std::string hash = "v1";
    bool is_last_resort = false;
    bool portable = true;
    bool has_z = false;  // a parameter that a later version gained
  };

  explicit ToyFamily(const Traits& traits)
      : Family(Identity{traits.name, traits.hash}), traits_(traits) {}

  [[nodiscard]] bool portable() const override { return traits_.portable; }

 private:
  [[nodiscard]] Answer make_offer(const Problem& /*problem*/,
                                  const Device& /*device*/) const override {
    const bool small = traits_.is_last_resort;
    Offer offer{.default_config = {{"X", 1}, {"Y", 1}}, .is_last_resort = small};
    offer.space.parameter("X", small ? std::vector{1} : std::vector{1, 2, 3, 4, 5});
    offer.space.launch_parameter("Y", small ? std::vector{1} : std::vector{1, 2, 3, 4});
    if (traits_.has_z) {
      offer.space.parameter("Z", {0, 7});
      offer.default_config["Z"] = 7;
    }
    return offer;
  }

  // Odd sizes run a program of their own.
  [[nodiscard]] Plan make_plan(const Problem& problem, const Call& /*call*/,
                               const Device& /*device*/, const Config& config) const override {
    return {{Launch{.program = {name() + std::to_string(config.at("X")) +
                                (std::get<Gemm>(problem).m % 2 == 0 ? "" : " odd")}}}};
  }

  Traits traits_;
};

inline Families toy_families(const ToyFamily::Traits& fast = {"fast"}) {
  return {std::make_shared<ToyFamily>(fast),
          std::make_shared<ToyFamily>(ToyFamily::Traits{"slow", "v1", true})};
}

inline double true_time_us(const Problem& problem, const std::string& family,
                           const Config& config) {
  const double best = flops(problem) / 1e6;
  if (family == "slow") return 10 * best;
  return best * (1 + (std::abs(config.at("X") - 4) + std::abs(config.at("Y") - 3)) / 5.0);
}

class Simulation final : public Evaluator, public Clock {
 public:
  Device device = gpu();
  Families families = toy_families();
  SweepOptions options;
  double build_seconds = 0.5;
  // Nothing if the request goes well.
  std::function<std::optional<Report>(const Request&)> fault = [](const Request&) {
    return std::nullopt;
  };
  std::function<double(const Case&)> time_us = [](const Case& subject) {
    return true_time_us(subject.problem, subject.family, subject.config);
  };
  std::function<RegisterPressure(const Case&)> pressure = [](const Case&) {
    return RegisterPressure();
  };
  // What a time is multiplied by.
  std::function<double()> disturbance = [] { return 1; };
  std::vector<Request> requests;  // builds too
  std::vector<std::string> warnings;
  int cancelled_builds = 0;

  Simulation() {
    options.interrupted = [] { return false; };
    options.on_warning = [this](const std::string& text) { warnings.push_back(text); };
  }

  SweepSummary run(Store& store, const Workload& workload) {
    time_ = 0;
    built_.clear();
    requests.clear();
    warnings.clear();
    budget_.emplace(*this, options);
    return sweep(device, *this, *budget_, workload, families, store, options);
  }
  TunedProblem run(Store& store, const Problem& problem) {
    return run(store, Workload{{problem}}).problems.at(0);
  }
  void pass(double seconds) { time_ += seconds; }

  [[nodiscard]] double seconds() const override { return time_; }
  [[nodiscard]] double busy_seconds() const override { return time_; }
  [[nodiscard]] int jobs() const override { return 2; }
  [[nodiscard]] int builds_under_way() const override { return static_cast<int>(builds_.size()); }
  [[nodiscard]] double typical_build_seconds() const override { return build_seconds; }

  Report ask(const Request& request) override {
    if (budget_->is_spent()) throw Stopped();
    requests.push_back(request);
    const double us = time_us(request.subject) * disturbance();
    time_ += 0.02 + us * static_cast<double>(request.calls) / 1e6;
    return fault(request).value_or(Report{.timing = {us}});
  }

  [[nodiscard]] std::optional<RegisterPressure> pressure_of(const Case& subject,
                                                            const Family& family) const override {
    if (!built_.contains(programs_of(subject, family, device))) return std::nullopt;
    return pressure(subject);
  }
  void build(const Case& subject, const Family& family, Done done) override {
    const double start = builds_.size() < 2 ? time_ : builds_[builds_.size() - 2].end;
    builds_.push_back(
        {subject, programs_of(subject, family, device), std::move(done), start + build_seconds});
  }
  void collect_builds(double seconds) override {
    time_ =
        builds_.empty() ? time_ + seconds : std::clamp(builds_.front().end, time_, time_ + seconds);
    while (!builds_.empty() && builds_.front().end <= time_) {
      const Build build = std::move(builds_.front());
      builds_.pop_front();
      const Report report = fault(requests.emplace_back(Request{Action::build, build.subject}))
                                .value_or(Report{.pressure = pressure(build.subject)});
      if (report.ok()) built_.insert(build.programs);
      build.done(report, build_seconds);
    }
  }
  void cancel_builds() override {
    cancelled_builds += builds_under_way();
    for (const Build& build : std::exchange(builds_, {})) build.done(std::nullopt, 0);
  }

 private:
  struct Build {
    Case subject;
    std::vector<std::string> programs;
    Done done;
    double end;
  };

  double time_ = 0;
  std::optional<Budget> budget_;
  std::deque<Build> builds_;
  std::set<std::vector<std::string>> built_;
};

}  // namespace clsweep
