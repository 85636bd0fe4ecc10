#include "runtime/ggml/host_buffers.hpp"

#include <cstring>
#include <new>

namespace clsweep::ggml {
namespace {

// What clsweep's fastest kernels ask for.
constexpr std::size_t host_alignment = 128;

void* about_to_change(ggml_backend_buffer_t buffer, void* start, std::size_t bytes) {
  if (buffer->usage == GGML_BACKEND_BUFFER_USAGE_WEIGHTS)
    static_cast<Weights*>(buffer->buft->context)->forget(start, bytes);
  return start;
}

void* all_about_to_change(ggml_backend_buffer_t buffer) {
  return about_to_change(buffer, buffer->context, buffer->size);
}

char* byte_at(const ggml_tensor* tensor, std::size_t offset) {
  return static_cast<char*>(tensor->data) + offset;
}

ggml_backend_buffer_i borrowing_interface() {
  return {
      .free_buffer = [](auto buffer) { all_about_to_change(buffer); },
      .get_base = [](auto buffer) { return buffer->context; },
      .memset_tensor =
          [](auto buffer, auto tensor, auto value, auto offset, auto bytes) {
            std::memset(about_to_change(buffer, byte_at(tensor, offset), bytes), value, bytes);
          },
      .set_tensor =
          [](auto buffer, auto tensor, auto from, auto offset, auto bytes) {
            std::memcpy(about_to_change(buffer, byte_at(tensor, offset), bytes), from, bytes);
          },
      .get_tensor = [](auto, auto tensor, auto to, auto offset,
                       auto bytes) { std::memcpy(to, byte_at(tensor, offset), bytes); },
      .clear = [](auto buffer,
                  auto value) { std::memset(all_about_to_change(buffer), value, buffer->size); },
  };
}

ggml_backend_buffer_t owning_buffer(ggml_backend_buffer_type_t type, std::size_t bytes) {
  void* start = ::operator new(bytes, std::align_val_t{host_alignment}, std::nothrow);
  if (start == nullptr) return nullptr;
  ggml_backend_buffer_i interface = borrowing_interface();
  interface.free_buffer = [](auto buffer) {
    ::operator delete(all_about_to_change(buffer), std::align_val_t{host_alignment});
  };
  return ggml_backend_buffer_init(type, interface, start, bytes);
}

}  // namespace

ggml_backend_buffer_type host_buffer_type(ggml_backend_dev_t device, Weights& weights) {
  return {.iface = {.get_name = [](auto) { return "clsweep"; },
                    .alloc_buffer = owning_buffer,
                    .get_alignment = [](auto) { return host_alignment; },
                    .is_host = [](auto) { return true; }},
          .device = device,
          .context = &weights};
}

ggml_backend_buffer_t borrowing_buffer(ggml_backend_buffer_type_t type, void* start,
                                       std::size_t bytes) {
  return ggml_backend_buffer_init(type, borrowing_interface(), start, bytes);
}

}  // namespace clsweep::ggml
