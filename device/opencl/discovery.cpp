#include "device/opencl/discovery.hpp"

#include <CL/cl_ext.h>
#include <CL/cl_icd.h>
#include <fmt/format.h>

#include <iterator>
#include <sstream>

#include "device/identity.hpp"
#include "os/drivers.hpp"
#include "os/system.hpp"

namespace clsweep::opencl {
namespace {

template <typename Value>
Value property(cl_device_id device, cl_device_info name) {
  return info<Value>("clGetDeviceInfo", clGetDeviceInfo, device, name);
}

std::int64_t bytes(cl_device_id device, cl_device_info name) {
  return static_cast<std::int64_t>(property<cl_ulong>(device, name));
}

std::string text(cl_device_id device, cl_device_info name) {
  return text_info(clGetDeviceInfo, device, name);
}

std::string platform_text(cl_platform_id platform, cl_platform_info name) {
  return text_info(clGetPlatformInfo, platform, name);
}

// Empty if it is all zeros.
template <std::size_t size>
std::string identifier(cl_device_id handle, cl_device_info name) {
  const auto digits = property<std::array<cl_uchar, size>>(handle, name);
  return digits == decltype(digits){} ? "" : fmt::format("{:02x}", fmt::join(digits, ""));
}

// AMD's drivers name a card by its chip, such as gfx1100, and have none of Khronos's addresses.
void locate_amd_card(cl_device_id handle, Device& device) {
  device.board = text(handle, CL_DEVICE_BOARD_NAME_AMD);
  // cl_device_topology_amd, which not every version of the headers has.
  struct {
    cl_uint type;
    std::array<cl_uchar, 17> unused;
    cl_uchar bus, slot, function;
  } place{};
  constexpr cl_uint pci_express = 1;
  clGetDeviceInfo(handle, CL_DEVICE_TOPOLOGY_AMD, sizeof place, &place, nullptr);
  if (place.type != pci_express) return;
  device.addresses["pci"] =
      fmt::format("{}{:02x}:{:02x}.{}", any_pci_domain, place.bus, place.slot, place.function);
}

void locate(cl_device_id handle, Device& device) {
  auto& addresses = device.addresses;
  if (device.has("cl_amd_device_attribute_query")) locate_amd_card(handle, device);
  if (device.has("cl_khr_device_uuid")) {
    device.driver_uuid = identifier<CL_UUID_SIZE_KHR>(handle, CL_DRIVER_UUID_KHR);
    addresses["uuid"] = identifier<CL_UUID_SIZE_KHR>(handle, CL_DEVICE_UUID_KHR);
    if (property<cl_bool>(handle, CL_DEVICE_LUID_VALID_KHR) != 0)
      addresses["luid"] = identifier<CL_LUID_SIZE_KHR>(handle, CL_DEVICE_LUID_KHR);
  }
  if (device.has("cl_khr_pci_bus_info")) {
    const auto pci = property<cl_device_pci_bus_info_khr>(handle, CL_DEVICE_PCI_BUS_INFO_KHR);
    addresses["pci"] = fmt::format("pci-{:04x}:{:02x}:{:02x}.{}", pci.pci_domain, pci.pci_bus,
                                   pci.pci_device, pci.pci_function);
  }
  std::erase_if(addresses, [](const auto& address) { return address.second.empty(); });
  for (const char* kind : {"pci", "uuid"}) {
    if (addresses.contains(kind)) device.location = addresses.at(kind);
  }
}

std::vector<cl_platform_id> all_platforms() {
  // Having no platform, or a platform with no device, is reported as an error but is none.
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");
  return platforms;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0)
    return {};
  std::vector<cl_device_id> devices(count);
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr),
        "clGetDeviceIDs");
  return devices;
}

std::vector<std::int64_t> subgroup_sizes(cl_device_id handle) {
  std::array<std::size_t, 16> sizes{};
  clGetDeviceInfo(handle, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof(sizes), sizes.data(), nullptr);
  return {sizes.begin(), std::ranges::find(sizes, 0)};
}

// The embedded profile has them by an extension. clvk calls its profile full even without them, and
// only its list of OpenCL 3.0's features tells.
bool has_int64(cl_device_id handle, const Device& device) {
  if (text(handle, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE" && device.has("cles_khr_int64"))
    return true;
  constexpr cl_device_info features = 0x106F;
  const std::string listed = text(handle, features);
  return listed.empty() ? text(handle, CL_DEVICE_PROFILE) != "EMBEDDED_PROFILE"
                        : contains(listed, "__opencl_c_int64");
}

DeviceType type_of(cl_device_id handle) {
  const auto type = property<cl_device_type>(handle, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::cpu;
  return (type & CL_DEVICE_TYPE_GPU) != 0 ? DeviceType::gpu : DeviceType::accelerator;
}

}  // namespace

std::vector<cl_device_id> all_devices() {
  std::vector<cl_device_id> devices;
  for (auto* const platform : all_platforms())
    std::ranges::copy(devices_of(platform), std::back_inserter(devices));
  return devices;
}

std::map<std::string, std::int64_t> devices_by_platform() {
  std::map<std::string, std::int64_t> counts;
  for (auto* const platform : all_platforms())
    counts[platform_text(platform, CL_PLATFORM_NAME)] += std::ssize(devices_of(platform));
  return counts;
}

// An ICD's objects start with its table of functions.
const void* driver_address(cl_device_id handle) {
  auto* const platform = property<cl_platform_id>(handle, CL_DEVICE_PLATFORM);
  if (!contains(platform_text(platform, CL_PLATFORM_EXTENSIONS), "cl_khr_icd")) {
    // On Windows, &clGetDeviceInfo is a stub in the program that asks.
    return os::loader_function("clGetDeviceInfo");
  }
  const auto* functions = *reinterpret_cast<const cl_icd_dispatch* const*>(platform);
  return reinterpret_cast<const void*>(functions->clGetDeviceInfo);
}

Device describe(cl_device_id handle) {
  auto* const platform = property<cl_platform_id>(handle, CL_DEVICE_PLATFORM);
  Device device;
  device.name = text(handle, CL_DEVICE_NAME);
  device.vendor = text(handle, CL_DEVICE_VENDOR);
  device.platform = platform_text(platform, CL_PLATFORM_NAME);
  device.driver = text(handle, CL_DRIVER_VERSION);
  // A layer's device version tells of the driver beneath it.
  device.driver_build = fmt::format("{} {}", text(handle, CL_DEVICE_VERSION),
                                    os::library_build_id(driver_address(handle)));
  std::istringstream extensions(text(handle, CL_DEVICE_EXTENSIONS));
  device.extensions = {std::istream_iterator<std::string>(extensions), {}};
  device.vendor_id = property<cl_uint>(handle, CL_DEVICE_VENDOR_ID);
  if (contains(device.platform, "OpenCLOn12"))
    device.driver_build +=
        os::direct3d_build_id(driver_address(handle), static_cast<std::uint32_t>(device.vendor_id));
  device.label = os::environment(driver_label_variable).value_or("");
  device.takes_spirv = contains(text(handle, CL_DEVICE_IL_VERSION_KHR), "SPIR-V");
  locate(handle, device);

  device.type = type_of(handle);
  device.shares_host_memory = property<cl_bool>(handle, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  device.has_local_memory = property<cl_uint>(handle, CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL;
  device.has_int64 = has_int64(handle, device);
  device.compute_units = property<cl_uint>(handle, CL_DEVICE_MAX_COMPUTE_UNITS);
  device.max_group_size =
      static_cast<std::int64_t>(property<std::size_t>(handle, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  device.local_memory_bytes = bytes(handle, CL_DEVICE_LOCAL_MEM_SIZE);
  device.global_memory_bytes = bytes(handle, CL_DEVICE_GLOBAL_MEM_SIZE);
  device.max_buffer_bytes = bytes(handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  device.vector_bytes =
      std::int64_t{4} * property<cl_uint>(handle, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  // A CPU's driver may give the clock of the moment.
  if (device.type != DeviceType::cpu)
    device.clock_mhz = property<cl_uint>(handle, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  device.cache_bytes = bytes(handle, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  if (property<cl_bool>(handle, CL_DEVICE_IMAGE_SUPPORT) != 0) {
    device.max_image_side = static_cast<std::int64_t>(
        std::min(property<std::size_t>(handle, CL_DEVICE_IMAGE2D_MAX_WIDTH),
                 property<std::size_t>(handle, CL_DEVICE_IMAGE2D_MAX_HEIGHT)));
  }
  // PoCL's CUDA back end answers NVIDIA's queries too, but only NVIDIA's compiler has the options.
  if (device.has("cl_nv_device_attribute_query") && device.has("cl_nv_compiler_options")) {
    device.ptx_level = 10 * property<cl_uint>(handle, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                       property<cl_uint>(handle, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  }
  if (device.has("cl_intel_required_subgroup_size")) device.subgroup_sizes = subgroup_sizes(handle);
  return identified(std::move(device));
}

}  // namespace clsweep::opencl
