// A loader layer that makes a real driver describe itself as a Radeon's drivers do. RADEON is:
//
//   amd       ROCm's, or AMD's on Windows, with the card on the bus RADEON_BUS
//   clvk      clvk over Mesa's Vulkan driver
//   on12      OpenCLOn12, which tells no address
//   radeonsi  rusticl, on the Linux release RADEON_LINUX
#include <map>

#include "tests/driver/layer.hpp"

// It needs the version that the header above sets.
#include <CL/cl_ext.h>

namespace {

struct Persona {
  std::string platform;
  std::string name;
  std::string extensions;
};

Persona persona() {
  const std::string card = "AMD Radeon RX 7900 XTX";
  const std::map<std::string, Persona> all{
      {"amd", {"AMD Accelerated Parallel Processing", "gfx1100", "cl_amd_device_attribute_query"}},
      {"clvk", {"clvk", card + " (RADV NAVI31)", "cl_khr_pci_bus_info"}},
      {"on12", {"OpenCLOn12", card, ""}},
      {"radeonsi",
       {"rusticl", card + " (radeonsi, navi31, ACO, DRM 3.61, " + setting("RADEON_LINUX") + ")",
        ""}}};
  return all.at(setting("RADEON"));
}

cl_int platform_info(cl_platform_id platform, cl_platform_info name, std::size_t size, void* value,
                     std::size_t* needed) {
  if (name == CL_PLATFORM_NAME) return Answer{size, value, needed}.text(persona().platform);
  return real.clGetPlatformInfo(platform, name, size, value, needed);
}

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                   std::size_t* needed) {
  constexpr cl_uint bus = 0x83;
  const Answer answer{size, value, needed};
  switch (name) {
    case CL_DEVICE_NAME:
      return answer.text(persona().name);
    case CL_DEVICE_EXTENSIONS:
      return answer.text(persona().extensions);
    case CL_DEVICE_TYPE:
      return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return answer(cl_bool{CL_FALSE});
    case CL_DEVICE_VENDOR_ID:
      return answer(cl_uint{0x1002});
    case CL_DEVICE_BOARD_NAME_AMD:
      return answer.text("Radeon RX 7900 XTX");
    case CL_DEVICE_PCI_BUS_INFO_KHR:
      return answer(cl_device_pci_bus_info_khr{0, bus, 0, 0});
    case CL_DEVICE_TOPOLOGY_AMD: {
      cl_device_topology_amd place{};
      place.pcie.type = CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD;
      const std::string other = setting("RADEON_BUS");
      place.pcie.bus =
          static_cast<decltype(place.pcie.bus)>(other.empty() ? bus : std::stoul(other));
      return answer(place);
    }
    default:
      return real.clGetDeviceInfo(device, name, size, value, needed);
  }
}

}  // namespace

void intercept(cl_icd_dispatch& ours) {
  if (setting("RADEON").empty()) return;
  ours.clGetPlatformInfo = platform_info;
  ours.clGetDeviceInfo = device_info;
  ours.clCreateProgramWithSource = create_edited_program<ask_for_inlining>;
}
