#pragma once

#include "worker/worker.hpp"

namespace clsweep {

// Builds, runs and checks configs on one device. A sweep knows the device by this alone.
class Evaluator {
 public:
  // With no report, the build was given up.
  using Done = std::function<void(const std::optional<Report>&, double seconds)>;

  Evaluator() = default;
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  virtual ~Evaluator() = default;

  // As Worker::ask.
  virtual Report ask(const Request& request) = 0;
  // Spent in ask(), apart from waiting for turns.
  [[nodiscard]] virtual double busy_seconds() const = 0;

  // Builds run side by side, this many at once.
  [[nodiscard]] virtual int jobs() const = 0;
  [[nodiscard]] virtual int builds_under_way() const = 0;
  [[nodiscard]] virtual double typical_build_seconds() const = 0;
  // These three throw Declined if the case cannot run. The first gives nothing before a build.
  [[nodiscard]] virtual std::optional<RegisterPressure> pressure_of(const Case& subject,
                                                                    const Family& family) const = 0;
  [[nodiscard]] bool has_built(const Case& subject, const Family& family) const {
    return pressure_of(subject, family).has_value();
  }
  // `done` is called once, from collect_builds() or cancel_builds().
  virtual void build(const Case& subject, const Family& family, Done done) = 0;
  // Waits up to this long for a first one.
  virtual void collect_builds(double seconds) = 0;
  virtual void cancel_builds() = 0;
};

}  // namespace clsweep
