// What an application brings to the library: a context, a queue and buffers.
#pragma once

#include "checking/reference.hpp"
#include "device/opencl/discovery.hpp"
#include "tests/descriptor.hpp"
#include "tests/support/fixtures.hpp"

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

  [[nodiscard]] cl_uint context_references() const {
    return opencl::info<cl_uint>("info", clGetContextInfo, context.get(),
                                 cl_context_info{CL_CONTEXT_REFERENCE_COUNT});
  }
};

// One call's buffers, and what it should leave in them.
struct Operands {
  Operands(const Application& application, const std::string& text, std::int64_t offset,
           bool accumulates, Inputs inputs = Inputs::real)
      : problem(parse_problem(text)),
        call(padded_call(problem, offset, offset)),
        reference(make_reference(problem, call, inputs, {accumulates})) {
    for (const Role role : tensor_roles) {
      auto bytes = reference->contents(role);
      if (bytes.empty()) continue;
      buffers[role] = opencl::create<opencl::Buffer>(
          "buffer", clCreateBuffer, application.context.get(), cl_mem_flags{CL_MEM_COPY_HOST_PTR},
          bytes.size(), bytes.data());
    }
  }

  [[nodiscard]] std::vector<std::byte> output(cl_command_queue queue) const {
    auto bytes = reference->contents(Role::c);
    clFinish(queue);
    opencl::check(clEnqueueReadBuffer(queue, buffers.at(Role::c).get(), CL_TRUE, 0, bytes.size(),
                                      bytes.data(), 0, nullptr, nullptr),
                  "read");
    return bytes;
  }
  [[nodiscard]] std::string fault(cl_command_queue queue, bool summed_directly = true) const {
    return reference->judge(output(queue), summed_directly).fault;
  }

  Problem problem;
  Call call;
  std::unique_ptr<Reference> reference;
  std::map<Role, opencl::Buffer> buffers;
};

struct Product : Operands {
  Product(const Application& application, const std::string& text, std::int64_t offset = 0,
          bool accumulates = false)
      : Operands(application, text, offset, accumulates) {
    args.bias = buffers[Role::bias].get();
    args.scale = buffers[Role::scale].get();
    args.offset_a = args.offset_c = args.offset_bias = args.offset_scale = offset;
    args.offset_b = call[Role::b].offset;
    args.slope = Reference::slope;
    args.alpha = reference->alpha();
    args.beta = reference->beta();
  }

  GemmDesc desc = desc_of(std::get<Gemm>(problem), call);
  GemmArgs args{buffers[Role::a].get(), buffers[Role::b].get(), buffers[Role::c].get()};
};

struct Convolution : Operands {
  Convolution(const Application& application, const std::string& text, std::int64_t offset = 0,
              bool accumulates = false, Inputs inputs = Inputs::real)
      : Operands(application, text, offset, accumulates, inputs) {
    args.bias = buffers[Role::bias].get();
    args.offset_input = args.offset_filter = args.offset_output = args.offset_bias = offset;
    args.slope = Reference::slope;
    args.alpha = reference->alpha();
    args.beta = reference->beta();
  }

  [[nodiscard]] cl_mem buffer_of(Part part) const {
    return buffers.at(role_of(std::get<Conv>(problem), part)).get();
  }

  ConvDesc desc = desc_of(std::get<Conv>(problem));
  ConvArgs args{buffer_of(Part::image), buffer_of(Part::filter), buffer_of(Part::result)};
};

inline Handle handle_for(const std::string& database) {
  Options options;
  options.server = "";
  options.database = database.c_str();
  return Handle(options);
}

// An application with a handle on an empty database.
class WithLibrary : public testing::Test {
 public:
  TemporaryFolder folder;
  Application application;
  cl_command_queue queue = application.queue.get();
  Handle library = handle_for(folder / "db");
};

// Stores a winner that splits K, and so needs scratch memory and two launches.
inline void store_split_winner(const fs::path& database, const std::string& problem) {
  Store::for_writing(database).save(
      winner_for(opencl::describe(pocl_device()), problem, "registers", 1, {{"SPLIT_K", 4}}));
}

}  // namespace clsweep
