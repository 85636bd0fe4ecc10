#pragma once

#include <cuda_runtime_api.h>

#include <map>

#include "tests/bench/contender.hpp"

namespace clsweep::bench {

inline void check(int status) {
  if (status != 0) throw std::runtime_error("a CUDA call returned " + std::to_string(status));
}

class CudaBuffer {
 public:
  explicit CudaBuffer(std::size_t bytes) : bytes_(bytes) {
    void* data = nullptr;
    check(cudaMalloc(&data, bytes));
    data_.reset(data, cudaFree);
  }
  explicit CudaBuffer(const std::vector<std::byte>& contents) : CudaBuffer(contents.size()) {
    check(cudaMemcpy(get(), contents.data(), bytes_, cudaMemcpyHostToDevice));
  }

  [[nodiscard]] void* get() const { return data_.get(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::vector<std::byte> contents() const {
    std::vector<std::byte> result(bytes_);
    check(cudaMemcpy(result.data(), get(), bytes_, cudaMemcpyDeviceToHost));
    return result;
  }

 private:
  std::shared_ptr<void> data_;
  std::size_t bytes_;
};

// Makes one of a CUDA library's objects, which is destroyed with its last copy.
template <typename Object, typename Status, typename... Parameters>
std::shared_ptr<Object> made(Status (*make)(Object**, Parameters...), Status (*destroy)(Object*),
                             auto... arguments) {
  Object* object = nullptr;
  check(make(&object, arguments...));
  return {object, destroy};
}

inline Prepared on_cuda(std::function<void()> call, const CudaBuffer& output) {
  return {std::move(call), [] { check(cudaDeviceSynchronize()); },
          [output] { return output.contents(); }};
}

}  // namespace clsweep::bench
