#include "runtime/device_in_context.hpp"

#include <fmt/core.h>

#include "device/opencl/discovery.hpp"
#include "kernels/family.hpp"
#include "kernels/notation.hpp"
#include "runtime/warm_up.hpp"

namespace clsweep {
namespace {

// The last resort runs with a single work-item where the driver refuses every work-group.
void add_smallest_groups(std::vector<Choice>& choices) {
  const auto last_resort = std::ranges::find_if(choices, [](const Choice& choice) {
    return choice.family == "plain" || choice.family == "naive";
  });
  const Config smallest{{"GROUP_SIZE", 1}};
  if (last_resort == choices.end() || last_resort->config == smallest) return;
  choices.push_back({last_resort->family, last_resort->family_hash, smallest});
}

}  // namespace

DeviceInContext::DeviceInContext(cl_context borrowed, cl_device_id device_handle,
                                 Settings library_settings)
    : settings(std::move(library_settings)),
      context((clRetainContext(borrowed), borrowed)),
      handle(device_handle),
      device(opencl::describe(handle)),
      programs(borrowed, handle, device, settings.cache, settings.max_cache_bytes),
      stand_ins(device, settings.cache) {}

std::pair<Choice, Executable> DeviceInContext::first_that_serves(std::vector<Choice> choices,
                                                                 const Problem& problem,
                                                                 const Call& call,
                                                                 std::span<const Refused> refused) {
  add_smallest_groups(choices);
  std::string reasons;
  for (const Choice& choice : choices) {
    const auto known = std::ranges::find_if(
        refused, [&](const Refused& earlier) { return same_kernels(earlier.choice, choice); });
    if (known != refused.end()) {
      reasons += fmt::format("\n{}: {}", choice.family, known->reason);
      continue;
    }
    try {
      return {choice, Executable(plan(choice, problem, call), programs)};
    } catch (const std::runtime_error& error) {
      settings.log(fmt::format("{} cannot serve: {}", choice.family, error.what()));
      reasons += fmt::format("\n{}: {}", choice.family, error.what());
    }
  }
  throw Declined(fmt::format("no kernel can run {}:{}", to_string(problem), reasons));
}

void DeviceInContext::warm_up(const Choice& choice, Problem problem, const Call& call) {
  if (!compiles_at_first_launch(device)) return;
  constexpr double unnoticed_flops = 1 << 24;
  while (flops(problem) > unnoticed_flops && halved(problem)) problem = *halved(problem);
  rehearse(first_that_accepts({choice}, problem, call, device));
}

void DeviceInContext::rehearse(const Serving& serving) {
  Executable executable(serving.plan, programs);
  if (!compiles_at_first_launch(device)) return;
  const auto queue =
      opencl::create<opencl::Queue>("clCreateCommandQueue", clCreateCommandQueue, context.get(),
                                    handle, cl_command_queue_properties{0});
  const SpareOperands spare(context.get(), serving.problem, serving.call,
                            executable.scratch_bytes());
  executable.enqueue_and_confirm(queue.get(), spare.bindings, [] {});
}

void DeviceInContext::log(const Problem& problem, const Choice& choice,
                          std::string_view remark) const {
  settings.log(fmt::format("{}: family={} match={} {}{}", to_string(problem), choice.family,
                           match_names[choice.match], to_string(choice.config), remark));
}

}  // namespace clsweep
