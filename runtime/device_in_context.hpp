#pragma once

#include "kernels/call.hpp"
#include "runtime/executable.hpp"
#include "runtime/settings.hpp"
#include "runtime/stand_ins.hpp"

namespace clsweep {

// A config that the driver would not launch.
struct Refused {
  Choice choice;
  std::string reason;
};

// One device in one of the application's contexts. Safe from many threads.
struct DeviceInContext {
  DeviceInContext(cl_context borrowed, cl_device_id device_handle, Settings library_settings);

  [[nodiscard]] Plan plan(const Choice& choice, const Problem& problem, const Call& call) const {
    return plan_of(choice, problem, call, device);
  }
  // The first of the choices that accepts the call, builds, and has not been refused. Throws
  // Declined if there is none.
  std::pair<Choice, Executable> first_that_serves(std::vector<Choice> choices,
                                                  const Problem& problem, const Call& call,
                                                  std::span<const Refused> refused = {});
  // So that the application's own call compiles nothing. The second takes a small part of it only.
  void rehearse(const Serving& serving);
  void warm_up(const Choice& choice, Problem problem, const Call& call);
  void log(const Problem& problem, const Choice& choice, std::string_view remark = "") const;

  Settings settings;
  opencl::Context context;
  cl_device_id handle;
  Device device;
  opencl::Programs programs;
  StandIns stand_ins;
};

}  // namespace clsweep
