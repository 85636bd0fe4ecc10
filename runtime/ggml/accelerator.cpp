#include "runtime/ggml/accelerator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <vector>

namespace clsweep::ggml {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<std::uint32_t> whole_number(const std::string& text) {
  std::uint32_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

bool is_switched_on(const char* name) {
  const std::string value = variable(name);
  if (value.empty() || value == "0" || value == "1") return value == "1";
  throw std::runtime_error(fmt::format("{} must be 0 or 1, not '{}'", name, value));
}

std::string in_lower_case(std::string text) {
  for (char& letter : text) letter = std::tolower(static_cast<unsigned char>(letter));
  return text;
}

bool has_type(const cl::Device& device, cl_device_type type) {
  return (device.getInfo<CL_DEVICE_TYPE>() & type) != 0;
}

std::string full_name(const cl::Device& device) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  return fmt::format("{} on {}", device.getInfo<CL_DEVICE_NAME>(),
                     platform.getInfo<CL_PLATFORM_NAME>());
}

std::vector<cl::Device> all_devices() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> all;
  for (const auto& platform : platforms) {
    // One broken driver must not hide the others.
    if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    all.insert(all.end(), devices.begin(), devices.end());
  }
  return all;
}

cl::Device chosen_device() {
  const std::vector<cl::Device> devices = all_devices();
  if (devices.empty()) throw std::runtime_error("there is no OpenCL device");
  const std::string wanted = variable("GGML_CLSWEEP_DEVICE");
  if (wanted.empty()) {
    return std::ranges::min(devices, {}, [](const cl::Device& device) {
      return std::pair(!has_type(device, CL_DEVICE_TYPE_GPU),
                       device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>());
    });
  }
  // A longer number, such as 3090, is part of a name.
  const auto index = wanted.size() <= 2 ? whole_number(wanted) : std::nullopt;
  std::vector<std::string> others;
  for (const auto& device : devices) {
    const std::string name = full_name(device);
    if (index ? *index == others.size()
              : in_lower_case(name).find(in_lower_case(wanted)) != std::string::npos)
      return device;
    others.push_back(fmt::format("{} ({})", others.size(), name));
  }
  throw std::runtime_error(fmt::format("GGML_CLSWEEP_DEVICE={} matches none of the devices: {}",
                                       wanted, fmt::join(others, ", ")));
}

std::size_t allowance_on(const cl::Device& device) {
  const std::string given = variable("GGML_CLSWEEP_MEMORY");
  // The rest is for activations, scratch memory and the display.
  if (given.empty()) return device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() / 5 * 4;
  if (const auto mebibytes = whole_number(given)) return std::size_t{*mebibytes} << 20;
  throw std::runtime_error(
      fmt::format("GGML_CLSWEEP_MEMORY must be a whole number of MiB, not '{}'", given));
}

}  // namespace

Accelerator::Accelerator()
    : device(chosen_device()),
      context(device),
      name(full_name(device)),
      is_cpu(has_type(device, CL_DEVICE_TYPE_CPU)),
      shares_memory(is_cpu || device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_TRUE),
      largest_buffer(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()),
      room_for_weights(allowance_on(device)),
      takes_all(is_switched_on("GGML_CLSWEEP_TAKE_ALL")),
      reports(is_switched_on("GGML_CLSWEEP_REPORT")) {}

void require_ok(clsweep_status status) {
  if (status != CLSWEEP_OK) throw std::runtime_error(clsweep_last_error());
}

std::string reason_for(const std::exception& error) {
  const auto* from_driver = dynamic_cast<const cl::Error*>(&error);
  if (from_driver == nullptr) return error.what();
  return fmt::format("{} gave OpenCL error {}", error.what(), from_driver->err());
}

void tell_user(std::string_view message) {
  std::fputs(fmt::format("ggml-clsweep: {}\n", message).c_str(), stderr);
}

}  // namespace clsweep::ggml
