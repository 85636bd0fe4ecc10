#include "runtime/saved_output.hpp"

namespace clsweep {

std::int64_t SavedOutput::bytes_for(const Invocation& invocation) {
  const Tensor shape = tensor(invocation.problem, Role::c);
  const Placement& place = invocation.call[Role::c];
  return bytes_of(shape.type, end_of(shape, place) - place.offset);
}

SavedOutput::SavedOutput(cl_command_queue queue, const Invocation& invocation, cl_mem room)
    : queue_(queue),
      output_(invocation.bindings[Role::c]),
      first_byte_(static_cast<std::size_t>(
          invocation.bindings.offsets.at(static_cast<std::size_t>(Role::c)) *
          size_of(tensor(invocation.problem, Role::c).type))),
      bytes_(static_cast<std::size_t>(bytes_for(invocation))),
      copy_(room) {
  const auto waits = invocation.ordering.wait_for;
  opencl::check(clEnqueueCopyBuffer(queue, output_, copy_, first_byte_, 0, bytes_,
                                    static_cast<cl_uint>(waits.size()),
                                    waits.empty() ? nullptr : waits.data(), &saved_handle_),
                "clEnqueueCopyBuffer");
  saved_.reset(saved_handle_);
}

void SavedOutput::restore() const {
  cl_event restored = nullptr;
  opencl::check(clEnqueueCopyBuffer(queue_, copy_, output_, 0, first_byte_, bytes_, 1,
                                    &saved_handle_, &restored),
                "clEnqueueCopyBuffer");
  const opencl::Event owned(restored);
  opencl::hold_back_until(queue_, restored);
}

}  // namespace clsweep
