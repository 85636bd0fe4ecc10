#pragma once

#include "kernels/call.hpp"
#include "runtime/executable.hpp"
#include "runtime/settings.hpp"
#include "wire/records.hpp"

namespace clsweep {

// A config that the driver would not launch.
struct Refused {
  Choice choice;
  std::string reason;
};

// One device in one of the application's contexts. Safe from many threads.
struct DeviceInContext {
  DeviceInContext(cl_context borrowed, cl_device_id device_handle, Settings library_settings);

  // Throws Declined if the choice does not accept the call, or was not tuned for the problem and
  // needs scratch memory out of proportion to it.
  [[nodiscard]] Plan plan(const Choice& choice, const Problem& problem, Call call) const;
  // The first of the choices that accepts the call, builds, and has not been refused. Throws
  // Declined if there is none.
  std::pair<Choice, Executable> first_that_serves(std::vector<Choice> choices,
                                                  const Problem& problem, const Call& call,
                                                  std::span<const Refused> refused = {});
  // So that the application's first launch of a new config compiles nothing.
  void warm_up(const Choice& choice, Problem problem, const Call& call);
  void log(const Problem& problem, const Choice& choice) const;

  Settings settings;
  opencl::Context context;
  cl_device_id handle;
  Device device;
  opencl::Programs programs;
};

inline bool same_kernels(const Choice& a, const Choice& b) {
  return a.family == b.family && a.config == b.config;
}

inline bool same_choice(const Choice& a, const Choice& b) {
  return same_kernels(a, b) && a.match == b.match;
}

}  // namespace clsweep
