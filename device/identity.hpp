// What stays the same of a device, whichever driver or system presents it.
#pragma once

#include "device/device.hpp"

namespace clsweep {

// Its name without the Linux release that Mesa's Radeon drivers put there.
std::string lasting_name(const Device& device);

// Whether two drivers' devices are the same model of card, going by vendor and name.
bool look_alike(const Device& a, const Device& b);

// Starts the PCI address of a driver that tells no domain. "BUS:DEVICE.FUNCTION" follows.
inline constexpr std::string_view any_pci_domain = "pci-any:";

}  // namespace clsweep
