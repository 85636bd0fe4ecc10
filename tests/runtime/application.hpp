// What an application brings to the library: a context, a queue and buffers.
#pragma once

#include "device/opencl/discovery.hpp"
#include "tests/descriptor.hpp"
#include "tests/support/fixtures.hpp"
#include "tuner/checking/reference.hpp"

namespace clsweep {

inline cl_device_id pocl_device() {
  static auto* const found = [] {
    for (auto* const device : opencl::all_devices()) {
      if (opencl::describe(device).implementation == "pocl") return device;
    }
    throw std::runtime_error("these tests need PoCL");
  }();
  return found;
}

struct Application {
  cl_device_id device = pocl_device();
  opencl::Context context = opencl::create<opencl::Context>("context", clCreateContext, nullptr, 1U,
                                                            &device, nullptr, nullptr);
  opencl::Queue queue = new_queue(0);

  [[nodiscard]] opencl::Queue new_queue(cl_command_queue_properties properties) const {
    return opencl::create<opencl::Queue>("queue", clCreateCommandQueue, context.get(), device,
                                         properties);
  }
};

// One call's descriptors and buffers.
struct Product {
  Product(const Application& application, const std::string& text, std::int64_t offset = 0,
          bool accumulates = false)
      : problem(parse_problem(text)),
        call(padded_call(problem, offset, offset)),
        reference(problem, call, Inputs::real, accumulates),
        desc(desc_of(problem, call)) {
    for (const auto& [role, buffer] : {std::pair{Role::a, &args.a},
                                       {Role::b, &args.b},
                                       {Role::c, &args.c},
                                       {Role::bias, &args.bias}}) {
      auto bytes = reference.contents(role);
      if (bytes.empty()) continue;
      *buffer = buffers
                    .emplace_back(opencl::create<opencl::Buffer>(
                        "buffer", clCreateBuffer, application.context.get(),
                        cl_mem_flags{CL_MEM_COPY_HOST_PTR}, bytes.size(), bytes.data()))
                    .get();
    }
    args.offset_a = args.offset_b = args.offset_c = args.offset_bias = offset;
    args.alpha = reference.alpha();
    args.beta = reference.beta();
  }

  [[nodiscard]] std::vector<std::byte> output(cl_command_queue queue) const {
    auto bytes = reference.contents(Role::c);
    clFinish(queue);
    opencl::check(clEnqueueReadBuffer(queue, args.c, CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                      nullptr, nullptr),
                  "read");
    return bytes;
  }
  [[nodiscard]] std::string fault(cl_command_queue queue) const {
    return reference.judge(output(queue)).fault;
  }

  Problem problem;
  Call call;
  Reference reference;
  GemmDesc desc;
  GemmArgs args{nullptr, nullptr, nullptr};
  std::vector<opencl::Buffer> buffers;
};

inline Handle handle_for(const std::string& database) {
  Options options;
  options.server = "";
  options.database = database.c_str();
  return Handle(options);
}

// Stores a winner that splits K, and so needs scratch memory and two launches.
inline void store_split_winner(const fs::path& database, const std::string& problem) {
  Store::for_writing(database).save(
      winner_for(opencl::describe(pocl_device()), problem, "registers", 1, {{"SPLIT_K", 4}}));
}

}  // namespace clsweep
