#include "kernels/conv/common/pixels.hpp"

#include "device/quirks.hpp"

namespace clsweep::conv {

Launch pixels_launch(const Conv& problem, const Call& call, const Device& device,
                     const Config& config, std::string definitions, std::string_view file) {
  const auto aligned = [&](Role role) {
    return call.buffers_aligned && call[role].offset % 4 == 0;
  };
  definitions +=
      definition("PTX_LEVEL", device.ptx_level) + definition("R", problem.y.filter) +
      definition("S", problem.x.filter) + definition("PARTIAL", config.at("SPLIT") > 1 ? 1 : 0) +
      definition("C_ALIGNED", aligned(Role::c) ? 1 : 0) +
      definition("IN_ALIGNED", aligned(Role::a) && aligned(Role::b) && aligned(Role::bias) ? 1 : 0);
  for (const char* name : {"COLUMNS", "GROUP_SIZE", "TEAMS"})
    definitions += definition(name, config.at(name));
  Files files = with_layer_files("conv/common/pixels.cl");
  files.push_back(file);
  Launch launch = layer_launch(problem, config.at("FIXED") != 0 ? Fixed::all : Fixed::window,
                               definitions, files);
  if (has_quirk(device, Quirk::threaded_jumps_crash))
    launch.program.options = "-jump-threading-threshold=0";
  launch.group_size = config.at("GROUP_SIZE");
  return launch;
}

Plan with_parts_added(Launch launch, const Conv& problem, const Device& device,
                      std::int64_t split) {
  launch.groups *= split;
  append(launch.arguments, {split > 1 ? Role::scratch : Role::a, as_int(split)});
  Plan plan{{launch}};
  if (split == 1) return plan;
  const std::int64_t elements = tensor(problem, Role::c).length;
  plan.reserve_scratch(as_int(split * elements) * size_of(Type::f32));
  launch.kernel = "add_parts";
  launch.group_size = helper_group_size(device);
  launch.groups = ceil_div(elements, launch.group_size);
  plan.launches.push_back(launch);
  return plan;
}

double turn_us(const Rates& rates, double bytes, double work_us) {
  constexpr double latency_not_hidden = 0.35;
  return work_us + latency_not_hidden * supply_of(rates, bytes).latency_us;
}

double adding_parts_us(const Rates& rates, double bytes, std::int64_t split) {
  constexpr double parts_read_at_once = 16;
  if (split == 1) return 0;
  return with_launch_us(
      rates, supply_of(rates, bytes).latency_us * static_cast<double>(split) / parts_read_at_once);
}

}  // namespace clsweep::conv
