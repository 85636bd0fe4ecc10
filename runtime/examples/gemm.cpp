// Multiplies two matrices with the best kernel that clsweep knows for this device.
// Usage: clsweep-example [M N K]
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <chrono>
#include <clsweep.hpp>
#include <cstdio>
#include <string>
#include <vector>

// The same choice as the clsweep program makes: the first GPU, else the first device.
static cl::Device first_device() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl_device_type type : {cl_uint{CL_DEVICE_TYPE_GPU}, CL_DEVICE_TYPE_ALL}) {
    for (const cl::Platform& platform : platforms) {
      cl_device_id device = nullptr;
      if (clGetDeviceIDs(platform(), type, 1, &device, nullptr) == CL_SUCCESS) {
        return cl::Device(device);
      }
    }
  }
  throw std::runtime_error("there is no OpenCL device");
}

int main(int argc, char** argv) try {
  const auto size = [&](int i) { return argc == 4 ? std::stoi(argv[i]) : 1024; };
  const int64_t m = size(1);
  const int64_t n = size(2);
  const int64_t k = size(3);
  const cl::Device device = first_device();
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);

  std::vector<float> a(m * k, 2.0F);
  std::vector<float> b(k * n, 0.5F);
  std::vector<float> c(m * n);
  const cl::Buffer a_buffer(queue, a.begin(), a.end(), true);
  const cl::Buffer b_buffer(queue, b.begin(), b.end(), true);
  const cl::Buffer c_buffer(queue, c.begin(), c.end(), false);

  const clsweep::Handle library;
  const clsweep::PlanHandle plan = library.plan(queue(), clsweep::GemmDesc(m, n, k));
  const clsweep::GemmArgs args(a_buffer(), b_buffer(), c_buffer());
  plan.run(queue(), args);
  cl::copy(queue, c_buffer, c.begin(), c.end());
  if (c != std::vector<float>(c.size(), static_cast<float>(k))) {
    throw std::runtime_error("the result is wrong");
  }

  const int calls = 50;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) plan.run(queue(), args);
  queue.finish();
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  std::printf("%.1f GFLOP/s, family %s, match %s\n",
              2e-9 * static_cast<double>(m * n * k) * calls / took.count(), plan.info().family,
              plan.info().match);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
