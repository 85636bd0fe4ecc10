#pragma once

#include <functional>
#include <list>

#include "worker/process/cold_copies.hpp"
#include "worker/process/testbed.hpp"
#include "worker/protocol.hpp"

namespace clsweep {

// Carries out a worker's requests on one device.
class DeviceSession {
 public:
  // Called before each step, with the seconds that it should take if that is known.
  using Announce = std::function<void(Stage, double)>;

  DeviceSession(cl_device_id handle, Families families, Announce announce);

  // A config's fault is a report. Anything else, such as buffers that do not fit, is thrown.
  Report serve(const Request& request);

 private:
  // What a call is given. If the case has a preparation, its copy stands in for the operand.
  struct Bound {
    Bindings bindings;
    std::optional<Preparation> preparation;
  };

  Report build(const Case& subject);
  Report build_afresh(const Case& subject);
  Report probe(Probe kind);
  Report precompile(const Case& subject);
  Report attempt(const Request& request);
  Report check(const Request& request);
  Report time(const Request& request);

  [[nodiscard]] const Family& family_of(const Case& subject) const;
  [[nodiscard]] Plan plan_of(const Case& subject) const;
  [[nodiscard]] std::vector<Case> ladder_of(const Case& subject) const;
  void enter(Stage stage, double expected_us = 0);
  Testbed& testbed_for(const Case& subject, Inputs inputs);
  Executable built(const Case& subject);
  void launch_first(Executable& executable, const Bindings& bindings, double expected_us);
  Bound bind(Testbed& testbed, const Case& subject, const Executable& executable);
  double cache_bytes();
  // Returns whether the case's calls are to take turns through `cold_`.
  bool make_cold(const Case& subject, const Bound& bound);
  double microseconds_per_call(const Case& subject, Executable& executable, const Bound& bound,
                               std::int64_t calls, double expected_us);

  cl_device_id handle_;
  Families families_;
  Announce announce_;
  Stage stage_ = Stage::preparing;
  Device device_;
  opencl::Context context_;
  opencl::Queue queue_;
  opencl::Programs programs_;
  std::set<std::string> launched_;
  std::list<Testbed> testbeds_;  // the latest used first
  std::optional<ColdCopies> cold_;
};

}  // namespace clsweep
