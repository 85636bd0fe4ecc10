#include <fmt/format.h>

#include <functional>

#include "device/device.hpp"
#include "os/error.hpp"

namespace clsweep {
namespace {

using Positions = std::vector<std::size_t>;

Positions where(const std::vector<Device>& devices, const std::function<bool(const Device&)>& is) {
  Positions found;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (is(devices[i])) found.push_back(i);
  }
  return found;
}

// As the user typed it, without the hash of the environment.
std::string label_of(const Device& device) {
  return lower_case(device.label.substr(0, device.label.rfind('+')));
}

std::string listed(const std::vector<Device>& devices, const Positions& positions) {
  std::vector<std::string> entries;
  for (const auto i : positions) {
    entries.push_back(fmt::format("{} ({})", devices[i].id, devices[i].name));
  }
  return fmt::format("{}", fmt::join(entries, ", "));
}

}  // namespace

std::vector<std::size_t> select_devices(const std::vector<Device>& devices,
                                        const std::string& selector) {
  const std::string wanted = lower_case(selector);
  Positions all = where(devices, [](const Device&) { return true; });
  if (wanted == "all") return all;
  if (wanted.empty() && !devices.empty()) {
    const auto gpus = where(devices, [](const Device& d) { return d.type == DeviceType::gpu; });
    return {gpus.empty() ? 0 : gpus.front()};
  }

  // A longer number, such as 3090, is part of a name.
  const auto index = wanted.size() <= 2 ? to_number<std::size_t>(wanted) : std::nullopt;
  if (index && *index < devices.size()) return {*index};
  Positions found =
      where(devices, [&](const Device& d) { return d.id == wanted || d.target == wanted; });
  if (!found.empty()) return {found.front()};
  found = where(devices, [&](const Device& d) {
    return d.implementation == wanted || label_of(d) == wanted || lower_case(d.label) == wanted;
  });
  if (found.empty() && !index) {
    found = where(devices, [&](const Device& d) {
      return contains(lower_case(d.name), wanted) || contains(d.implementation, wanted);
    });
  }
  if (found.empty() && !index)
    found = where(devices, [&](const Device& d) { return contains(lower_case(d.board), wanted); });
  if (found.empty()) {
    throw InputError(
        fmt::format("no device matches '{}'; the devices are {}", selector, listed(devices, all)));
  }
  if (found.size() > 1) {
    throw InputError(
        fmt::format("device '{}' is ambiguous: it matches {}", selector, listed(devices, found)));
  }
  return found;
}

}  // namespace clsweep
