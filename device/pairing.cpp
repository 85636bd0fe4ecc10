// Finds the entries of one machine that are one piece of hardware.
#include <fmt/core.h>

#include <map>
#include <span>

#include "device/identity.hpp"

namespace clsweep {
namespace {

bool is_one_place(const std::string& a, const std::string& b, bool same_vendor) {
  if (!a.starts_with(any_pci_domain) && !b.starts_with(any_pci_domain)) return a == b;
  return same_vendor && a.substr(a.find(':') + 1) == b.substr(b.find(':') + 1);
}

// Nothing if the two have no kind of address in common. One match is enough, since a vendor's
// OpenCL and Vulkan drivers may make up different UUIDs for the card at one PCI address.
std::optional<bool> share_an_address(const Device& a, const Device& b) {
  std::optional<bool> shared;
  for (const auto& [kind, address] : a.addresses) {
    if (!b.addresses.contains(kind)) continue;
    shared = shared.value_or(false) ||
             is_one_place(address, b.addresses.at(kind), a.vendor_id == b.vendor_id);
  }
  return shared;
}

// AMD's drivers differ on whether a Radeon's name starts with its maker's.
std::string card_of(const Device& device) {
  const std::string card =
      slug(model_of(device.board.empty() ? device : Device{.name = device.board}));
  return card.starts_with("amd-") ? card.substr(4) : card;
}

// The earlier entry that is this device too. One driver lists each card once, so a card that the
// device's own target has already claimed is another.
const Device* earlier_entry(std::span<const Device> earlier, const Device& device) {
  const auto unclaimed = [&](const Device& other) {
    return other.type != DeviceType::cpu &&
           std::ranges::none_of(earlier, [&](const Device& sibling) {
             return sibling.target == device.target && sibling.hardware == other.hardware;
           });
  };
  const auto ruled_out = [&](const Device& other) {
    return std::ranges::any_of(earlier, [&](const Device& twin) {
      return twin.hardware == other.hardware && share_an_address(device, twin) == false;
    });
  };
  const Device* guess = nullptr;
  for (const Device& other : earlier) {
    if (!unclaimed(other)) continue;
    if (share_an_address(device, other) == true) return &other;
    if (guess == nullptr && look_alike(device, other) && !ruled_out(other)) guess = &other;
  }
  return guess;
}

}  // namespace

bool look_alike(const Device& a, const Device& b) {
  return a.vendor_id == b.vendor_id &&
         (slug(model_of(a)) == slug(model_of(b)) || card_of(a) == card_of(b));
}

void name_entries(std::vector<Device>& devices) {
  std::map<std::string, int> entries_of_implementation;
  std::map<std::string, int> cards_of_name;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    Device& device = devices[i];
    device.id = fmt::format("{}:{}", device.implementation,
                            entries_of_implementation[device.implementation]++);
    if (device.type == DeviceType::cpu) {
      // WARP is a software GPU that has no native driver to be set beside.
      device.hardware = runs_on_direct3d(device) ? "warp" : "cpu";
    } else if (const Device* same = earlier_entry(std::span(devices).first(i), device)) {
      device.hardware = same->hardware;
    } else if (device.location.starts_with(any_pci_domain)) {
      // Cards in different domains may have the same rest of an address.
      device.hardware =
          fmt::format("{}-{}", slug(device.location), cards_of_name[device.location]++);
    } else if (!device.location.empty()) {
      device.hardware = slug(device.location);
    } else {
      device.hardware = fmt::format("{}-{}", slug(device.name), cards_of_name[device.name]++);
    }
  }
}

Pairing pairing_of(const Device& a, const Device& b) {
  if (a.hardware != b.hardware) return Pairing::different;
  const bool certain = a.type == DeviceType::cpu || a.id == b.id || share_an_address(a, b) == true;
  return certain ? Pairing::same : Pairing::guessed;
}

}  // namespace clsweep
