#pragma once

#include <cstring>
#include <map>

#include "tests/bench/contender.hpp"

namespace clsweep::bench {

inline cl_context context_of(cl_command_queue queue) {
  return opencl::info<cl_context>("clGetCommandQueueInfo", clGetCommandQueueInfo, queue,
                                  cl_command_queue_info{CL_QUEUE_CONTEXT});
}

// A, B and C in OpenCL buffers.
class DeviceOperands {
 public:
  DeviceOperands(cl_command_queue queue, const Reference& reference) : queue_(queue) {
    for (const Role role : {Role::a, Role::b, Role::c}) {
      const auto bytes = reference.contents(role);
      buffers_[role] = opencl::create_buffer(context_of(queue), output_bytes_ = bytes.size());
      opencl::check(clEnqueueWriteBuffer(queue, buffers_[role].get(), CL_TRUE, 0, bytes.size(),
                                         bytes.data(), 0, nullptr, nullptr),
                    "clEnqueueWriteBuffer");
    }
  }

  cl_mem operator[](Role role) const { return buffers_.at(role).get(); }

  [[nodiscard]] Prepared with(std::function<void()> call) const {
    return {std::move(call), [this] { opencl::check(clFinish(queue_), "clFinish"); },
            [this] {
              std::vector<std::byte> bytes(output_bytes_);
              opencl::check(clEnqueueReadBuffer(queue_, (*this)[Role::c], CL_TRUE, 0, bytes.size(),
                                                bytes.data(), 0, nullptr, nullptr),
                            "clEnqueueReadBuffer");
              return bytes;
            }};
  }

 private:
  cl_command_queue queue_;
  std::map<Role, opencl::Buffer> buffers_;
  std::size_t output_bytes_ = 0;
};

// A, B and C in host memory, aligned as well as an OpenCL buffer is.
class HostOperands {
 public:
  explicit HostOperands(const Reference& reference) {
    for (const Role role : {Role::a, Role::b, Role::c}) {
      const auto bytes = reference.contents(role);
      lines_[role].resize((output_bytes_ = bytes.size()) / sizeof(Line) + 1);
      std::memcpy((*this)[role], bytes.data(), bytes.size());
    }
  }

  float* operator[](Role role) { return lines_[role].front().values.data(); }

  Prepared with(std::function<void()> call) {
    return {std::move(call), [] {},
            [this] {
              const auto* first = reinterpret_cast<const std::byte*>((*this)[Role::c]);
              return std::vector(first, first + output_bytes_);
            }};
  }

 private:
  struct alignas(128) Line {
    std::array<float, 32> values;
  };

  std::map<Role, std::vector<Line>> lines_;
  std::size_t output_bytes_ = 0;
};

}  // namespace clsweep::bench
