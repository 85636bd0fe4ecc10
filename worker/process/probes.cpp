#include "worker/process/probes.hpp"

#include <fmt/core.h>

#include <bit>

#include "kernels/launches.hpp"
#include "os/clock.hpp"
#include "worker/sampling.hpp"

namespace clsweep {

// The text of a file in this folder.
std::string_view worker_file(std::string_view path);

namespace {

using opencl::check;

constexpr std::size_t arithmetic_steps = 256;
constexpr std::size_t max_work_items = std::size_t{1} << 24;
// Long enough for the host's clock, and far below any watchdog's limit.
constexpr double long_launch_us = 4000;

// One of probes.cl's kernels, on a queue and a buffer of its own.
class Rig {
 public:
  Rig(const ProbeSite& site, Probe kernel, std::size_t bytes_per_item, bool profiled = false)
      : site_(site),
        bytes_per_item_(bytes_per_item),
        group_size_(helper_group_size(site.device)),
        queue_(opencl::create<opencl::Queue>(
            "clCreateCommandQueue", clCreateCommandQueue, site.context, site.handle,
            cl_command_queue_properties{profiled ? CL_QUEUE_PROFILING_ENABLE : 0U})),
        kernel_(
            site.programs.kernel({definitions() + std::string(worker_file("process/probes.cl"))},
                                 std::string(probe_names[kernel]))) {
    resize(group_size_);
    microseconds(1);
    site.once_built();
  }

  // A CPU needs SIMD vectors to show what it can do.
  [[nodiscard]] std::size_t lanes() const {
    return site_.device.type == DeviceType::cpu && !site_.device.emulates_gpu ? 16 : 1;
  }
  [[nodiscard]] std::size_t items() const { return items_; }
  [[nodiscard]] std::size_t group_size() const { return group_size_; }

  void resize(std::size_t items) {
    items_ = items;
    buffer_ = opencl::create_buffer(site_.context, items * bytes_per_item_);
    cl_mem handle = buffer_.get();
    const cl_uint zero = 0;
    check(clEnqueueFillBuffer(queue_.get(), handle, &zero, sizeof zero, 0,
                              items * bytes_per_item_ / 4 * 4, 0, nullptr, nullptr),
          "clEnqueueFillBuffer");
    check(clSetKernelArg(kernel_.get(), 0, sizeof(cl_mem), static_cast<const void*>(&handle)),
          "clSetKernelArg");
  }

  void set_first_word(cl_uint word) {
    check(clEnqueueWriteBuffer(queue_.get(), buffer_.get(), CL_TRUE, 0, sizeof word, &word, 0,
                               nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }

  // Of one of these back-to-back launches.
  double microseconds(std::int64_t launches, cl_event* last = nullptr) {
    check(clFinish(queue_.get()), "clFinish");
    const double start = now();
    for (std::int64_t i = 1; i <= launches; ++i) {
      check(clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), 1, nullptr, &items_, &group_size_,
                                   0, nullptr, i == launches ? last : nullptr),
            "clEnqueueNDRangeKernel");
    }
    check(clFinish(queue_.get()), "clFinish");
    return (now() - start) * 1e6 / static_cast<double>(launches);
  }

  // Doubles the work until a launch is long, or there is no more room.
  void grow() {
    // Vulkan promises no more than 65,535 work-groups along a dimension.
    const std::size_t most =
        std::min({max_work_items, group_size_ << 15,
                  static_cast<std::size_t>(site_.device.max_buffer_bytes) / bytes_per_item_});
    while (2 * items_ <= most && std::min(microseconds(1), microseconds(1)) < long_launch_us)
      resize(2 * items_);
  }

  double typical_microseconds() {
    constexpr int samples = 5;
    microseconds(1);
    const std::int64_t launches = calls_per_sample(microseconds(1) / 8);
    std::vector<double> times(samples);
    for (double& time : times) time = microseconds(launches);
    return summarize(times).time_us;
  }

  // In 10^9 a second.
  double rate(std::size_t per_item) {
    grow();
    return static_cast<double>(items_ * per_item) / typical_microseconds() / 1e3;
  }

  std::vector<cl_uint> words() {
    std::vector<cl_uint> all(items_);
    check(clEnqueueReadBuffer(queue_.get(), buffer_.get(), CL_TRUE, 0, items_ * sizeof(cl_uint),
                              all.data(), 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
    return all;
  }

 private:
  [[nodiscard]] std::string definitions() const {
    const bool wide = lanes() > 1;
    return definition("GROUP_SIZE", group_size_) + definition("STEPS", arithmetic_steps) +
           definition("VECTOR", wide ? "float16" : "float") +
           definition(
               "LANES",
               wide ? "(float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)" : "0.0f") +
           definition("SUM_OF_LANES(v)",
                      wide ? "dot(v.lo.lo + v.lo.hi + v.hi.lo + v.hi.hi, (float4)1)" : "v");
  }

  const ProbeSite& site_;
  std::size_t bytes_per_item_;
  std::size_t group_size_;
  std::size_t items_ = 0;
  opencl::Queue queue_;
  opencl::Kernel kernel_;
  opencl::Buffer buffer_;
};

Report check_answer(const ProbeSite& site) {
  Rig rig(site, Probe::answer, sizeof(cl_uint));
  const std::size_t group = rig.group_size();
  rig.resize(4 * group);
  rig.microseconds(1);
  const auto words = rig.words();
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto opposite = static_cast<cl_uint>(i / group * group + group - 1 - i % group);
    const cl_uint expected = opposite * 2654435761U / 7 + static_cast<cl_uint>(i % group * 3 + 1);
    if (words[i] != expected)
      return {Outcome::wrong,
              fmt::format("element {} is {}, and should be {}", i, words[i], expected)};
  }
  return {};
}

// The most data that is read clearly faster than a great deal of it. Drivers misreport that:
// NVIDIA's gives the first level's size.
double cache_bytes(const ProbeSite& site) {
  constexpr std::size_t bytes_per_item = 4 * sizeof(cl_uint4);
  constexpr std::size_t least_bytes = 256 << 10;
  constexpr double clearly = 1.3;
  const auto most_bytes = std::bit_floor(
      static_cast<std::size_t>(std::min({std::int64_t{256} << 20, site.device.max_buffer_bytes,
                                         site.device.global_memory_bytes / 8})));
  Rig rig(site, Probe::cache, bytes_per_item);
  rig.resize(most_bytes / bytes_per_item);
  const auto microseconds_over = [&](std::size_t bytes) {
    rig.set_first_word(static_cast<cl_uint>(bytes / sizeof(cl_uint4) - 1));
    return std::min({rig.microseconds(2), rig.microseconds(2), rig.microseconds(2)});
  };
  const double from_memory = microseconds_over(most_bytes);
  std::size_t bytes = most_bytes / 2;
  while (bytes > least_bytes && clearly * microseconds_over(bytes) > from_memory) bytes /= 2;
  return static_cast<double>(bytes);
}

double event_time_over_host_time(const ProbeSite& site) {
  Rig rig(site, Probe::arithmetic, sizeof(cl_float), true);
  rig.grow();
  // A busy host makes events look short, so the highest ratio is the truest.
  double highest = 0;
  for (int sample = 0; sample < 5; ++sample) {
    cl_event handle = nullptr;
    const double host_us = rig.microseconds(1, &handle);
    const opencl::Event event(handle);
    const auto stamp = [&](cl_profiling_info name) {
      return opencl::info<cl_ulong>("clGetEventProfilingInfo", clGetEventProfilingInfo, handle,
                                    name);
    };
    const auto nanoseconds =
        static_cast<cl_long>(stamp(CL_PROFILING_COMMAND_END) - stamp(CL_PROFILING_COMMAND_START));
    highest = std::max(highest, static_cast<double>(nanoseconds) / 1e3 / host_us);
  }
  return highest;
}

}  // namespace

Report run_probe(Probe kind, const ProbeSite& site) {
  constexpr std::size_t copied_bytes = 2 * sizeof(cl_float4);
  switch (kind) {
    case Probe::answer:
      return check_answer(site);
    case Probe::launch:
      return {.reading = Rig(site, kind, sizeof(cl_uint)).typical_microseconds()};
    case Probe::bandwidth:
      return {.reading = Rig(site, kind, copied_bytes).rate(copied_bytes)};
    case Probe::arithmetic: {
      Rig rig(site, kind, sizeof(cl_float));
      return {.reading = rig.rate(rig.lanes() * arithmetic_steps * 8 * 2)};
    }
    case Probe::cache:
      return {.reading = cache_bytes(site)};
    case Probe::timer:
      return {.reading = event_time_over_host_time(site)};
    default:
      return {.reading = Rig(site, kind, kind == Probe::word_stores ? sizeof(cl_uint) : 1).rate(1)};
  }
}

}  // namespace clsweep
