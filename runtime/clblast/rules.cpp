#include "runtime/clblast/rules.hpp"

namespace clsweep::drop_in {
namespace {

using clblast::StatusCode;

[[noreturn]] void refuse(StatusCode for_a, Role role) {
  throw Refusal(static_cast<StatusCode>(static_cast<int>(for_a) + static_cast<int>(role)));
}

}  // namespace

// CLBlast builds one program for all convolutions, and its applications may count on that.
Library& library() {
  return *shared_library([] {
    Settings settings = Settings::from_environment();
    settings.flops_worth_a_build = 1 << 22;
    return settings;
  });
}

std::shared_ptr<Runner> runner_for(const Target& target) {
  if (target.queue == nullptr || *target.queue == nullptr) throw Refusal(StatusCode::invalid_queue);
  auto runner = library().runner_for(*target.queue);
  if (target.type == Type::f64 && !runner->in_context()->device.has("cl_khr_fp64")) {
    throw Refusal(StatusCode::no_double_precision);
  }
  return runner;
}

std::int64_t narrowed(std::size_t size) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(size, std::uint64_t{1} << 60));
}

Gemm problem_of(Type type, const Shape& shape, std::size_t batch) {
  if (batch == 0) throw Refusal(StatusCode::invalid_batch_count);
  if (shape.m == 0 || shape.n == 0 || shape.k == 0) throw Refusal(StatusCode::invalid_dimension);
  const bool by_rows = shape.layout == clblast::Layout::row_major;
  if (!by_rows && shape.layout != clblast::Layout::column_major) {
    throw Refusal(StatusCode::invalid_value);
  }
  return {.m = narrowed(shape.m),
          .n = narrowed(shape.n),
          .k = narrowed(shape.k),
          .batch = narrowed(batch),
          .type = type,
          .layout = by_rows ? Layout::row : Layout::column,
          .a_transposed = shape.a_transpose != clblast::Transpose::no,
          .b_transposed = shape.b_transpose != clblast::Transpose::no};
}

void require_room(Role role, cl_mem buffer, Type type, double elements) {
  std::size_t bytes = 0;
  if (buffer == nullptr ||
      clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof(bytes), &bytes, nullptr) != CL_SUCCESS) {
    refuse(StatusCode::invalid_matrix_a, role);
  }
  if (static_cast<double>(bytes) < elements * static_cast<double>(size_of(type))) {
    refuse(StatusCode::insufficient_memory_a, role);
  }
}

void require_matrices(const Gemm& problem, Role role, const Operand& operand,
                      bool any_leading_dimension) {
  const Tensor shape = tensor(problem, role);
  if (!any_leading_dimension && narrowed(operand.ld) < shape.length) {
    refuse(StatusCode::invalid_leading_dimension_a, role);
  }
  // In floating point, which cannot wrap round.
  const auto real = [](auto size) { return static_cast<double>(size); };
  require_room(role, operand.buffer, problem.type,
               real(operand.offset) + real(shape.count - 1) * real(operand.stride) +
                   real(shape.lines - 1) * real(operand.ld) + real(shape.length));
}

Invocation invocation_of(const Gemm& problem, const Scalars& scalars, const Operands& operands,
                         const Ordering& ordering) {
  validate(problem);
  Invocation invocation{
      problem, dense_call(problem), {.alpha = scalars.alpha, .beta = scalars.beta}, ordering};
  for (const Role role : {Role::a, Role::b, Role::c}) {
    const Operand& operand = operands.at(static_cast<std::size_t>(role));
    invocation.bindings[role] = operand.buffer;
    invocation.call[role] = {narrowed(operand.offset), narrowed(operand.ld),
                             problem.batch > 1 ? narrowed(operand.stride) : 0};
  }
  validate(invocation.problem, invocation.call);
  return invocation;
}

}  // namespace clsweep::drop_in
