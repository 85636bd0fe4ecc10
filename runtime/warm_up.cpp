#include "runtime/warm_up.hpp"

namespace clsweep {

SpareOperands::SpareOperands(cl_context context, const Problem& problem, const Call& call,
                             std::int64_t scratch_bytes) {
  const auto allocate = [&](Role role, std::int64_t bytes) {
    bindings[role] = buffers.emplace_back(opencl::create_buffer(context, bytes)).get();
  };
  const auto image = prepared_image(problem, call);
  for (const Role role : tensor_roles) {
    if (image && is_prepared(problem, call, role)) {
      bindings[role] = buffers.emplace_back(create_image(context, *image)).get();
      continue;
    }
    allocate(role, buffer_bytes(problem, call, role));
    bindings.offsets.at(static_cast<std::size_t>(role)) = call[role].offset;
  }
  allocate(Role::scratch, scratch_bytes);
}

}  // namespace clsweep
