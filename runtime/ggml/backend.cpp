// The tables of functions through which ggml sees the back end.
#include <fmt/format.h>
#include <ggml-backend-impl.h>

#include "runtime/ggml/host_buffers.hpp"
#include "runtime/ggml/stream.hpp"

namespace clsweep::ggml {
namespace {

constexpr const char* backend_name = "clsweep";

// llama.cpp keeps attention and its cache with the CPU beside a device of this type, and offers it
// every weight.
constexpr auto device_type = GGML_BACKEND_DEVICE_TYPE_ACCEL;

struct Registration {
  Registration();

  Service service;
  ggml_backend_reg entry;
  ggml_backend_device device;
  ggml_backend_buffer_type buffer_type;
};

Registration& owner_of(auto* handle) { return *static_cast<Registration*>(handle->context); }
Stream& stream_of(ggml_backend_t backend) { return *static_cast<Stream*>(backend->context); }

// The CPU back end lays some weights out for integer kernels, which we cannot beat on its cores.
bool cpu_would_rearrange(const Product& product) {
  auto* cpu = ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU);
  if (cpu == nullptr) return false;
  const auto own_types =
      reinterpret_cast<ggml_backend_dev_get_extra_bufts_t>(ggml_backend_reg_get_proc_address(
          ggml_backend_dev_backend_reg(cpu), "ggml_backend_dev_get_extra_bufts"));
  ggml_tensor weight = *product.b, node = *product.c;
  node.src[0] = &weight;
  for (auto* type = own_types == nullptr ? nullptr : own_types(cpu); type && *type; ++type) {
    const ggml_backend_buffer_ptr empty(ggml_backend_buft_alloc_buffer(*type, 0));
    weight.buffer = empty.get();
    if (ggml_backend_dev_supports_op(cpu, &node)) return true;
  }
  return false;
}

bool takes(Registration& owner, const Product& product) {
  auto& [accelerator, weights, has_failed] = owner.service;
  if (has_failed || !product.can_run_on(accelerator)) return false;
  auto* buffer = buffer_of(*product.b);
  // Before it places a weight, llama.cpp asks about a prompt, with an empty buffer of each type.
  const bool is_on_offer =
      buffer != nullptr && buffer->buft == &owner.buffer_type && product.b->data == nullptr;
  if (is_on_offer && !product.is_flat()) return false;
  const bool is_constant = is_on_offer || weights.can_hold(product);
  if (!accelerator.takes_all) {
    if (!product.gains_from(accelerator, is_constant)) return false;
    if (is_on_offer && accelerator.is_cpu && cpu_would_rearrange(product)) return false;
  }
  if (is_on_offer) return weights.promise(product);
  // Other weights would have to be sent at every call.
  return is_constant ? weights.admit(product) : !product.has_weights();
}

bool supports_op(ggml_backend_dev_t device, const ggml_tensor* node) {
  switch (node->op) {
    case GGML_OP_NONE:
    case GGML_OP_RESHAPE:
    case GGML_OP_VIEW:
    case GGML_OP_PERMUTE:
    case GGML_OP_TRANSPOSE:
      return true;
    case GGML_OP_MUL_MAT:
      return takes(owner_of(device), Product(*node));
    default:
      return false;
  }
}

ggml_backend_t new_backend(ggml_backend_dev_t device, const char* /*parameters*/) {
  static ggml_guid guid = {0x5c, 0x1e, 0x9b, 0x47, 0xd2, 0x68, 0x4f, 0x03,
                           0xa1, 0x7d, 0x36, 0xe8, 0x0b, 0xc4, 0x92, 0x5f};
  return new ggml_backend{
      .guid = &guid,
      .iface = {.get_name = [](auto) { return backend_name; },
                .free =
                    [](auto backend) {
                      stream_of(backend).print_report();
                      delete &stream_of(backend);
                      delete backend;
                    },
                .graph_compute = [](auto backend,
                                    auto graph) { return stream_of(backend).compute(*graph); }},
      .device = device,
      .context = new Stream(owner_of(device).service)};
}

void describe(ggml_backend_dev_t device, ggml_backend_dev_props* properties) {
  *properties = {.name = backend_name,
                 .description = owner_of(device).service.accelerator.name.c_str(),
                 .type = device_type,
                 .caps = {.buffer_from_host_ptr = true}};
  // Earlier releases of ggml take this for granted.
  [](auto& caps) {
    if constexpr (requires { caps.mmap_support; }) caps.mmap_support = true;
  }(properties->caps);
}

ggml_backend_device_i device_interface() {
  return {
      .get_name = [](auto) { return backend_name; },
      .get_description =
          [](auto device) { return owner_of(device).service.accelerator.name.c_str(); },
      // ggml's buffers take none of the device's.
      .get_memory = [](auto, auto free, auto total) { *free = *total = 0; },
      .get_type = [](auto) { return device_type; },
      .get_props = describe,
      .init_backend = new_backend,
      .get_buffer_type = [](auto device) { return &owner_of(device).buffer_type; },
      .buffer_from_host_ptr =
          [](auto device, auto start, auto bytes, auto) {
            return borrowing_buffer(&owner_of(device).buffer_type, start, bytes);
          },
      .supports_op = supports_op,
      .supports_buft = [](auto, auto type) { return ggml_backend_buft_is_host(type); },
  };
}

void set_threads(ggml_backend_t backend, int threads) { stream_of(backend).set_threads(threads); }

void* function_named(ggml_backend_reg_t /*entry*/, const char* name) {
  const bool is_known = std::string_view(name) == "ggml_backend_set_n_threads";
  return is_known ? reinterpret_cast<void*>(set_threads) : nullptr;
}

Registration::Registration()
    : entry{.api_version = GGML_BACKEND_API_VERSION,
            .iface = {.get_name = [](auto) { return backend_name; },
                      .get_device_count = [](auto) -> std::size_t { return 1; },
                      .get_device = [](auto self, auto) { return &owner_of(self).device; },
                      .get_proc_address = function_named},
            .context = this},
      device{.iface = device_interface(), .reg = &entry, .context = this},
      buffer_type(host_buffer_type(&device, service.weights)) {}

ggml_backend_reg_t registered() try {
  // ggml checks its interface's version, but renumbers operators and adds fields without a new one.
  if (!std::string_view(ggml_version()).starts_with(BUILT_FOR_GGML "."))
    throw std::runtime_error(
        fmt::format("it was built for ggml {}, and this is ggml {}; build it with that source",
                    BUILT_FOR_GGML, ggml_version()));
  // Never destroyed: at exit, the driver may have gone first.
  return &(new Registration)->entry;
} catch (const std::exception& error) {
  tell_user(fmt::format("not in use: {}", reason_for(error)));
  return nullptr;
}

}  // namespace
}  // namespace clsweep::ggml

extern "C" ggml_backend_reg_t ggml_backend_init() {
  static ggml_backend_reg* const entry = clsweep::ggml::registered();
  return entry;
}
