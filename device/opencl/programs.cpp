#include "device/opencl/programs.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "device/program_cache.hpp"
#include "device/quirks.hpp"
#include "os/drivers.hpp"

namespace clsweep::opencl {
namespace {

constexpr std::size_t max_programs_in_memory = 256;
constexpr std::size_t max_log_bytes = 4000;

// A program has one binary for each device of its context, and only ours was built.
std::string binary_of(const Program& program) {
  const auto devices = info<cl_uint>("clGetProgramInfo", clGetProgramInfo, program.get(),
                                     cl_program_info{CL_PROGRAM_NUM_DEVICES});
  std::vector<std::size_t> sizes(devices);
  check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, devices * sizeof(std::size_t),
                         sizes.data(), nullptr),
        "clGetProgramInfo");
  const auto ours = std::ranges::max_element(sizes);
  std::string binary(*ours, '\0');
  std::vector<char*> destinations(devices);
  destinations[static_cast<std::size_t>(ours - sizes.begin())] = binary.data();
  check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, devices * sizeof(char*),
                         static_cast<void*>(destinations.data()), nullptr),
        "clGetProgramInfo");
  return binary;
}

// Zero if the driver does not say.
template <typename Number>
Number kernel_figure(const Kernel& kernel, cl_device_id device, cl_kernel_work_group_info what) {
  Number answer = 0;
  clGetKernelWorkGroupInfo(kernel.get(), device, what, sizeof answer, &answer, nullptr);
  return answer;
}

// A function that is newer than OpenCL 1.2, and that an old loader lacks.
template <typename Function>
Function* newer(const char* name) {
  if (void* const found = os::loader_function(name)) return reinterpret_cast<Function*>(found);
  throw BuildError(fmt::format("the OpenCL loader is too old to have {}", name));
}

// NVIDIA's compiler cannot be asked for sm_90a, but its binary is PTX text. So kernels hide the
// instructions that need it behind "//@", and they are uncovered here. This is undocumented: a
// config that relies on it is served only to a target on which it has passed its checks.
void retarget_to_sm90a(std::string& ptx) {
  boost::replace_first(ptx, ".target sm_90", ".target sm_90a");
  boost::replace_all(ptx, "//@", "");
}

}  // namespace

Programs::Programs(cl_context context, cl_device_id handle, const Device& device, fs::path cache,
                   std::uintmax_t max_cache_bytes)
    : context_(context),
      device_(handle),
      target_(device.target),
      binaries_pay_(device.binaries_pay),
      kernel_limits_hold_(!has_quirk(device, Quirk::understates_kernel_limits)),
      local_memory_bytes_(static_cast<cl_ulong>(device.local_memory_bytes)),
      max_group_size_(device.max_group_size),
      cache_(std::move(cache)),
      shelf_(max_cache_bytes) {}

Kernel Programs::kernel(const ProgramSource& source, const std::string& name) {
  const std::string key = source.key();
  std::unique_lock lock(mutex_);
  if (!slots_.contains(key)) {
    // Kernels in use keep their programs alive, and the others are on disk.
    if (slots_.size() >= max_programs_in_memory) slots_.erase(slots_.begin());
    slots_.emplace(key, std::make_shared<Slot>());
  }
  const std::shared_ptr<Slot> slot = slots_.at(key);
  lock.unlock();

  const std::lock_guard building(slot->mutex);
  if (!slot->program) slot->program = load_or_build(source);
  return create<Kernel>("clCreateKernel", clCreateKernel, slot->program.get(), name.c_str());
}

void Programs::require_fit(const Kernel& kernel, const std::string& name,
                           std::size_t group_size) const {
  if (!kernel_limits_hold_) return;
  // Where the driver does not say, the verdict is left to the launch.
  if (const auto most = kernel_figure<std::size_t>(kernel, device_, CL_KERNEL_WORK_GROUP_SIZE);
      most > 0 && group_size > most) {
    throw BuildError(fmt::format("the kernel {} needs work-groups of {}, and its limit is {}", name,
                                 group_size, most));
  }
  if (const auto bytes = kernel_figure<cl_ulong>(kernel, device_, CL_KERNEL_LOCAL_MEM_SIZE);
      bytes > local_memory_bytes_) {
    throw BuildError(
        fmt::format("the kernel {} needs {} bytes of local memory, and the device has {}", name,
                    bytes, local_memory_bytes_));
  }
}

RegisterPressure Programs::pressure_of(const Kernel& kernel, std::size_t group_size) const {
  constexpr cl_ulong most_believed = 1 << 30;
  const auto bytes = kernel_figure<cl_ulong>(kernel, device_, CL_KERNEL_PRIVATE_MEM_SIZE);
  const auto most = kernel_figure<std::size_t>(kernel, device_, CL_KERNEL_WORK_GROUP_SIZE);
  // Some drivers only repeat the size that a kernel requires.
  const bool is_limited =
      kernel_limits_hold_ && most > group_size && std::cmp_less(most, max_group_size_);
  return {.private_bytes = static_cast<std::int64_t>(std::min(bytes, most_believed)),
          .work_items_lost = is_limited ? max_group_size_ - static_cast<std::int64_t>(most) : 0};
}

void Programs::keep(const ProgramSource& source) {
  if (binaries_pay_) return;
  // A program that came from a binary would give the same bytes back.
  shelf_.write(program_entry(cache_, target_, source), binary_of(from_source(source)));
}

Program Programs::load_or_build(const ProgramSource& source) {
  // A driver's binary may have left the constants out.
  if (source.is_spirv) return from_spirv(source);
  const fs::path entry = program_entry(cache_, target_, source);
  if (const auto binary = read_cache_entry(entry)) {
    try {
      return from_binary(*binary, source);
    } catch (const std::runtime_error&) {
      std::error_code read_only;
      fs::remove(entry, read_only);
    }
  }
  Program program = from_source(source);
  if ((entry.empty() || !binaries_pay_) && !source.needs_sm90a) return program;
  std::string binary = binary_of(program);
  if (source.needs_sm90a) retarget_to_sm90a(binary);
  // Run the binary, so that all processes run the same code and the driver's own cache holds it.
  program = from_binary(binary, source);
  shelf_.write(entry, binary);
  return program;
}

Program Programs::from_source(const ProgramSource& source) const {
  const char* text = source.text.c_str();
  auto program = create<Program>("clCreateProgramWithSource", clCreateProgramWithSource, context_,
                                 1U, &text, nullptr);
  build(program, source);
  return program;
}

Program Programs::from_spirv(const ProgramSource& source) const {
  using Create = cl_program CL_API_CALL(cl_context, const void*, std::size_t, cl_int*);
  using Specialize = cl_int CL_API_CALL(cl_program, cl_uint, std::size_t, const void*);
  auto program = create<Program>("clCreateProgramWithIL", newer<Create>("clCreateProgramWithIL"),
                                 context_, source.text.data(), source.text.size());
  for (const auto& [id, value] : source.specializations) {
    constexpr const char* call = "clSetProgramSpecializationConstant";
    const cl_int status = newer<Specialize>(call)(program.get(), id, value.size(), value.data());
    if (status == CL_SUCCESS) continue;
    throw BuildError(
        fmt::format("{}: the module has no constant {} of {} bytes, or the driver cannot set it",
                    Error(status, call).what(), id, value.size()));
  }
  build(program, source);
  return program;
}

Program Programs::from_binary(const std::string& binary, const ProgramSource& source) const {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.c_str());
  auto program = create<Program>("clCreateProgramWithBinary", clCreateProgramWithBinary, context_,
                                 1U, &device_, &size, &bytes, nullptr);
  build(program, source);
  return program;
}

void Programs::build(const Program& program, const ProgramSource& source) const {
  const std::string options = build_options(source);
  const cl_int status =
      clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return;
  const std::string log = text_info(clGetProgramBuildInfo, program.get(), device_,
                                    cl_program_build_info{CL_PROGRAM_BUILD_LOG});
  throw BuildError(Error(status, "clBuildProgram").what() + ("\n" + log.substr(0, max_log_bytes)));
}

}  // namespace clsweep::opencl
