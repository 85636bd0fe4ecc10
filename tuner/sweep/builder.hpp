#pragma once

#include "kernels/family.hpp"
#include "worker/pool.hpp"

namespace clsweep {

// A pool that remembers which programs it has built, for all problems of a sweep.
class Builder {
 public:
  using Done = std::function<void(const Report&, double seconds)>;

  Builder(const LocalDevice& local, const WorkerLimits& limits, int jobs);

  [[nodiscard]] int jobs() const { return jobs_; }
  [[nodiscard]] int outstanding() const { return pool_.outstanding(); }
  [[nodiscard]] double typical_seconds() const;

  // Both throw Declined if the case cannot run.
  [[nodiscard]] bool has_built(const Case& subject, const Family& family) const;
  // `done` is called from collect(), unless the build is given up. Cases that run the same programs
  // share one build.
  void build(const Case& subject, const Family& family, Done done);

  void collect(double seconds);
  void cancel();

 private:
  struct Order {
    std::vector<std::string> programs;
    std::vector<Done> waiting;
  };

  const Device& device_;
  int jobs_;
  BuildPool pool_;
  std::map<std::int64_t, Order> orders_;
  std::int64_t next_ticket_ = 0;
  std::set<std::string> built_;
  std::vector<double> durations_;
};

}  // namespace clsweep
