#include "kernels/family.hpp"
#include "runtime/clblast/rules.hpp"

namespace clsweep::drop_in {
namespace {

using clblast::StatusCode;

// Never none, since an application may make a buffer of this size without looking.
constexpr std::int64_t least_temporary_bytes = 256;

// The sizes of temporary buffers that the application was told to make. Only one that falls short
// of such a size is refused: a config that came later, or a size worked out from CLBlast's own
// tiles, is no fault of the application's, and then the library's scratch memory is used.
class Promises {
 public:
  void make(const Invocation& invocation, std::int64_t bytes) {
    constexpr std::size_t max_promises = 4096;
    const std::lock_guard lock(mutex_);
    if (bytes_.size() >= max_promises) bytes_.clear();
    auto& least = bytes_.try_emplace({invocation.problem, invocation.call}, bytes).first->second;
    least = std::min(least, bytes);
  }

  std::int64_t bytes_for(const Invocation& invocation) {
    const std::lock_guard lock(mutex_);
    const auto found = bytes_.find({invocation.problem, invocation.call});
    return found == bytes_.end() ? 0 : found->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<Problem, Call>, std::int64_t> bytes_;
};

// Never destroyed, like the library that it goes with.
Promises& promises() {
  static auto* const all = new Promises;
  return *all;
}

Invocation checked(const Gemm& problem, const Scalars& scalars, const Operands& operands,
                   cl_event* event) {
  for (const Role role : {Role::a, Role::b, Role::c}) {
    require_matrices(problem, role, operands.at(static_cast<std::size_t>(role)));
  }
  return invocation_of(problem, scalars, operands, {.done = event});
}

std::int64_t scratch_bytes(const DeviceInContext& in_context, const Invocation& invocation) {
  for (const Choice& choice : library().chooser().choices(in_context.device, invocation.problem)) {
    try {
      return in_context.plan(choice, invocation.problem, invocation.call).scratch_bytes;
    } catch (const Declined&) {
      continue;
    }
  }
  return 0;
}

}  // namespace

void gemm(const Target& target, const Shape& shape, const Scalars& scalars,
          const Operands& operands, cl_mem temporary) {
  const auto runner = runner_for(target);
  Invocation invocation =
      checked(problem_of(target.type, shape, 1), scalars, operands, target.event);
  if (temporary != nullptr) {
    const auto bytes = opencl::info<std::size_t>("clGetMemObjectInfo", clGetMemObjectInfo,
                                                 temporary, cl_mem_info{CL_MEM_SIZE});
    if (narrowed(bytes) < promises().bytes_for(invocation)) {
      throw Refusal(StatusCode::insufficient_temporary_memory);
    }
    invocation.bindings[Role::scratch] = temporary;
    invocation.scratch_is_optional = true;
  }
  runner->run(invocation);
}

std::size_t temporary_bytes(const Target& target, const Shape& shape, const Operands& operands) {
  const auto runner = runner_for(target);
  if (shape.m == 0 || shape.n == 0 || shape.k == 0) return 0;
  const Gemm problem = problem_of(target.type, shape, 1);
  // CLBlast leaves it to the product to refuse a leading dimension.
  for (const Role role : {Role::a, Role::b, Role::c}) {
    const Operand& operand = operands.at(static_cast<std::size_t>(role));
    if (narrowed(operand.ld) < tensor(problem, role).length) return least_temporary_bytes;
  }
  const Invocation invocation = invocation_of(problem, {}, operands, {});
  const std::int64_t bytes =
      std::max(least_temporary_bytes, scratch_bytes(*runner->in_context(), invocation));
  promises().make(invocation, bytes);
  return static_cast<std::size_t>(bytes);
}

void gemm_strided(const Target& target, const Shape& shape, const Scalars& scalars,
                  const Operands& operands, std::size_t batch) {
  const auto runner = runner_for(target);
  const Gemm problem = problem_of(target.type, shape, batch);
  // CLBlast 1.7 refuses this for a batch of one too, but programs written for 1.5 may pass it.
  if (batch > 1 && operands[2].stride == 0) throw Refusal(StatusCode::invalid_dimension);
  Invocation invocation = checked(problem, scalars, operands, target.event);
  runner->run(invocation);
}

}  // namespace clsweep::drop_in
