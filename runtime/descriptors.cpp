#include "runtime/descriptors.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "kernels/notation.hpp"
#include "os/error.hpp"
#include "os/paths.hpp"
#include "runtime/struct_sizes.hpp"

namespace clsweep {
namespace {

// An earlier release's struct is shorter, and a later one's longer. New fields mean "as before"
// when they are zero.
template <typename Struct>
Struct completed(const Struct* given, std::string_view name) {
  if (given == nullptr) throw InputError(fmt::format("{} is null", name));
  if (given->size == sizeof(Struct)) return *given;
  if (!is_known_size<Struct>(given->size)) {
    throw InputError(
        fmt::format("{}.size is {}; fill it with its _init function", name, given->size));
  }
  const std::span bytes(reinterpret_cast<const unsigned char*>(given), given->size);
  const std::size_t known = std::min(bytes.size(), sizeof(Struct));
  if (std::ranges::any_of(bytes.subspan(known), [](auto byte) { return byte != 0; })) {
    throw InputError(fmt::format("{} sets fields that need a newer libclsweep", name));
  }
  Struct whole{};
  std::memcpy(&whole, given, known);
  return whole;
}

template <typename Enum>
Enum enumerator(std::int64_t value, std::int32_t last, std::string_view name) {
  if (value < 0 || value > last) throw InputError(fmt::format("desc.{} is {}", name, value));
  return static_cast<Enum>(value);
}

void require_whole_for_i32(const Problem& problem, double alpha, double beta) {
  if (tensor(problem, Role::c).type != Type::i32) return;
  for (const auto& [name, value] : {std::pair{"alpha", alpha}, {"beta", beta}}) {
    if (value == std::trunc(value) && std::abs(value) <= max_elements) continue;
    throw InputError(
        fmt::format("{} is {}, but must be a whole number for i32 output", name, value));
  }
}

std::int64_t clamped(std::size_t value) {
  return static_cast<std::int64_t>(
      std::min<std::uint64_t>(value, std::numeric_limits<std::int64_t>::max()));
}

template <typename Operation>
const Operation& operation_of(const Described& described) {
  if (const auto* problem = std::get_if<Operation>(&described.problem)) return *problem;
  throw InputError("the plan is for another operation");
}

std::int64_t within(std::int64_t wanted, std::int64_t most, std::string_view name) {
  if (wanted >= 0 && wanted <= most) return wanted == 0 ? most : wanted;
  throw InputError(fmt::format("{} is {}, but the descriptor has only {}", name, wanted, most));
}

// A smaller image may no longer hold the filter.
void validate_sizes(const Problem& problem, std::string_view names) try {
  by_operation(problem, [](const auto& operation) { validate(operation); });
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", names, error.what()));
}

Placement placement_of(const Tensor& shape, std::int64_t ld, std::int64_t stride) {
  if (ld == CLSWEEP_DENSE) ld = shape.length;
  if (stride == CLSWEEP_DENSE) stride = shape.lines * std::clamp<std::int64_t>(ld, 0, max_elements);
  return {.ld = ld, .stride = shape.count > 1 ? stride : 0};
}

Problem at_sizes(const Problem& largest, std::span<const std::int64_t, max_axes> wanted) {
  constexpr std::array<std::string_view, max_axes> names{"args.sizes[0]", "args.sizes[1]",
                                                         "args.sizes[2]", "args.sizes[3]"};
  const Sizes most = sizes_of(largest);
  Sizes sizes{};
  for (std::size_t axis = 0; axis < max_axes; ++axis)
    sizes.at(axis) = within(wanted[axis], most.at(axis), names.at(axis));
  if (sizes == most) return largest;
  const Problem problem = with_sizes(largest, sizes);
  validate_sizes(problem, "args.sizes");
  return problem;
}

// Of each place in a call's array of tensors. A convolution's keep their places in every pass.
std::array<Role, tensor_roles.size()> roles_in_array(const Problem& problem) {
  return by_operation(
      problem, [](const Gemm&) { return tensor_roles; },
      [](const Conv& conv) {
        return std::array{role_of(conv, Part::image), role_of(conv, Part::filter),
                          role_of(conv, Part::result), Role::bias, Role::scale};
      });
}

Ordering ordering_of(const auto& given) {
  if (given.wait_count > 0 && given.wait_list == nullptr)
    throw InputError("args.wait_list is null");
  return {{given.wait_list, given.wait_count}, given.event};
}

Invocation invocation_of(const Problem& problem, const Call& call, const auto& given,
                         std::initializer_list<std::tuple<Role, cl_mem, std::size_t>> tensors) {
  Invocation invocation{problem,
                        call,
                        {.alpha = given.alpha, .beta = given.beta, .slope = given.slope},
                        ordering_of(given)};
  for (const auto& [role, buffer, offset] : tensors) {
    invocation.bindings[role] = buffer;
    invocation.call[role].offset = clamped(offset);
  }
  invocation.bindings[Role::bias] = given.bias;
  invocation.call[Role::bias].offset = clamped(given.offset_bias);
  invocation.bindings[Role::scratch] = given.scratch;
  validate(problem, invocation.call);
  return invocation;
}

}  // namespace

Settings read_options(const clsweep_options* options) {
  Settings settings = Settings::from_environment();
  if (options == nullptr) return settings;
  const auto given = completed(options, "options");
  if (given.build_in_background > 0) settings.builds_in_background = true;
  if (given.record != nullptr) settings.record = path_of(given.record);
  if (given.cache_limit_bytes > 0) settings.max_cache_bytes = given.cache_limit_bytes;
  if (given.server != nullptr) settings.server.url = given.server;
  if (given.token != nullptr) settings.server.token = given.token;
  if (given.database != nullptr) settings.database = path_of(given.database);
  if (given.cache != nullptr) settings.cache = path_of(given.cache);
  if (given.verbose >= 0) settings.verbose = given.verbose > 0;
  if (given.server_timeout_ms >= 0) settings.server_timeout_seconds = given.server_timeout_ms / 1e3;
  return settings;
}

Described read_desc(const clsweep_gemm_desc* desc) {
  const auto given = completed(desc, "desc");
  const int type = enumerator<int>(given.type, CLSWEEP_I8_F16, "type");
  Gemm problem{.m = given.m,
               .n = given.n,
               .k = given.k,
               .batch = given.batch,
               .type = std::min(static_cast<Type>(type), Type::i8),
               .out = static_cast<IntegerOutput>(std::max(type - CLSWEEP_I8_I32, 0)),
               .layout = enumerator<Layout>(given.layout, CLSWEEP_COLUMN_MAJOR, "layout"),
               .a_transposed = given.transpose_a != 0,
               .b_transposed = given.transpose_b != 0,
               .bias = enumerator<Bias>(given.bias, CLSWEEP_BIAS_PER_ROW, "bias"),
               .activation = enumerator<Activation>(given.activation, CLSWEEP_MISH, "activation"),
               .constant = enumerator<Constant>(given.constant, CLSWEEP_CONSTANT_B, "constant"),
               .scale = enumerator<Bias>(given.scale, CLSWEEP_BIAS_PER_ROW, "scale"),
               .half_sums = enumerator<bool>(given.half_sums, 1, "half_sums")};
  problem.set_weights(enumerator<Weights>(given.b_type, CLSWEEP_B_Q6_K, "b_type"));
  validate(problem);
  const Sizes least{within(given.min_m, problem.m, "desc.min_m"),
                    within(given.min_n, problem.n, "desc.min_n"),
                    within(given.min_k, problem.k, "desc.min_k"),
                    within(given.min_batch, problem.batch, "desc.min_batch")};
  require_whole_blocks({problem, least});

  Call call = dense_call(problem);
  call.scratch_limit = clamped(given.scratch_limit);
  call[Role::a] = placement_of(tensor(problem, Role::a), given.lda, given.stride_a);
  call[Role::b] = placement_of(tensor(problem, Role::b), given.ldb, given.stride_b);
  call[Role::c] = placement_of(tensor(problem, Role::c), given.ldc, given.stride_c);
  return {problem, call, least};
}

Described read_desc(const clsweep_conv_desc* desc) {
  const auto given = completed(desc, "desc");
  const Conv problem{
      .n = given.n,
      .c = given.c,
      .k = given.k,
      .y = {given.h, given.r, given.stride_h, given.dilation_h, given.pad_top, given.pad_bottom},
      .x = {given.w, given.s, given.stride_w, given.dilation_w, given.pad_left, given.pad_right},
      .groups = given.groups,
      .type = enumerator<Type>(given.type, CLSWEEP_TF32, "type"),
      .layout = enumerator<ImageLayout>(given.layout, CLSWEEP_NHWC, "layout"),
      .pass = enumerator<Pass>(given.pass, CLSWEEP_BACKWARD_FILTER, "pass"),
      .bias = enumerator<bool>(given.bias, 1, "bias"),
      .activation = enumerator<Activation>(given.activation, CLSWEEP_MISH, "activation"),
      .constant_filter = enumerator<bool>(given.constant_filter, 1, "constant_filter")};
  validate(problem);
  const Sizes least{within(given.min_n, given.n, "desc.min_n"),
                    within(given.min_h, given.h, "desc.min_h"),
                    within(given.min_w, given.w, "desc.min_w"), 1};
  validate_sizes(with_sizes(problem, least), "desc.min_h and min_w");
  Call call = dense_call(problem);
  call.scratch_limit = clamped(given.scratch_limit);
  call.direct_sums_only = given.forbid_winograd != 0;
  return {problem, call, least};
}

Described read_desc(const char* problem, const clsweep_plan_options* options) {
  if (problem == nullptr) throw InputError("the problem is null");
  return read_desc(parse_range(problem), options);
}

Described read_desc(const Range& range, const clsweep_plan_options* options) {
  Call call = dense_call(range.largest);
  if (options != nullptr) {
    const auto given = completed(options, "options");
    call.scratch_limit = clamped(given.scratch_limit);
    call.direct_sums_only = given.forbid_winograd != 0;
  }
  return {range.largest, call, range.least};
}

Invocation read_args(const Described& described, const clsweep_gemm_args* args) {
  const auto given = completed(args, "args");
  Gemm problem = operation_of<Gemm>(described);
  problem.batch = within(given.batch, problem.batch, "args.batch");
  problem.m = within(given.m, problem.m, "args.m");
  problem.n = within(given.n, problem.n, "args.n");
  problem.k = within(given.k, problem.k, "args.k");
  if (given.k != 0) validate_sizes(problem, "args.k");
  require_whole_for_i32(problem, given.alpha, given.beta);
  return invocation_of(problem, described.call, given,
                       {{Role::a, given.a, given.offset_a},
                        {Role::b, given.b, given.offset_b},
                        {Role::c, given.c, given.offset_c},
                        {Role::scale, given.scale, given.offset_scale}});
}

Invocation read_args(const Described& described, const clsweep_conv_args* args) {
  const auto given = completed(args, "args");
  Conv problem = operation_of<Conv>(described);
  problem.n = within(given.batch, problem.n, "args.batch");
  problem.y.image = within(given.h, problem.y.image, "args.h");
  problem.x.image = within(given.w, problem.x.image, "args.w");
  if (given.h != 0 || given.w != 0) validate_sizes(problem, "args.h and w");
  Call call = call_on_smaller(described.call, problem);
  call.adds_to_convolution = given.beta != 0;
  return invocation_of(problem, call, given,
                       {{role_of(problem, Part::image), given.input, given.offset_input},
                        {role_of(problem, Part::filter), given.filter, given.offset_filter},
                        {role_of(problem, Part::result), given.output, given.offset_output}});
}

Invocation read_args(const Described& described, std::span<const clsweep_tensor> tensors,
                     const clsweep_run_args* args, const Ordering& ordering) {
  constexpr clsweep_run_args usual{.alpha = 1};
  constexpr clsweep_tensor absent{.ld = CLSWEEP_DENSE, .stride = CLSWEEP_DENSE};
  const auto given = args != nullptr ? completed(args, "args") : usual;
  if (tensors.size() > tensor_roles.size()) {
    throw InputError(fmt::format("tensor_count is {}, but no problem has more than {}",
                                 tensors.size(), tensor_roles.size()));
  }
  const Problem problem = at_sizes(described.problem, given.sizes);
  require_whole_for_i32(problem, given.alpha, given.beta);
  Invocation invocation{problem,
                        described.call,
                        {.alpha = given.alpha, .beta = given.beta, .slope = given.slope},
                        ordering};
  invocation.call.adds_to_convolution = by_operation(
      problem, [](const Gemm&) { return false; }, [&](const Conv&) { return given.beta != 0; });
  invocation.bindings[Role::scratch] = given.scratch;
  for (std::size_t place = 0; const Role role : roles_in_array(problem)) {
    const auto& [buffer, offset, ld, stride] = place < tensors.size() ? tensors[place++] : absent;
    const Tensor shape = tensor(problem, role);
    if (shape.count == 0) {
      if (buffer == nullptr) continue;
      throw InputError(fmt::format("tensors[{}] is set, but the problem has no use for {}",
                                   place - 1, role_names[role]));
    }
    if (!shape.declared.strided && (ld != CLSWEEP_DENSE || stride != CLSWEEP_DENSE))
      throw InputError(fmt::format("{}: ld and stride must be CLSWEEP_DENSE", shape.declared.name));
    invocation.bindings[role] = buffer;
    invocation.call[role] = placement_of(shape, ld, stride);
    invocation.call[role].offset = clamped(offset);
  }
  validate(problem, invocation.call);
  return invocation;
}

Invocation read_args(const Described& described, const clsweep_prepare_args* args) {
  const auto given = completed(args, "args");
  const auto role = constant_of(described.problem);
  if (!role)
    throw InputError(
        "the plan's descriptor names no constant operand, so there is none to prepare");
  Invocation invocation{described.problem, described.call, {}, ordering_of(given)};
  invocation.bindings[*role] = given.operand;
  invocation.bindings[Role::scratch] = given.memory;
  invocation.call[*role].offset = clamped(given.offset);
  validate(invocation.problem, invocation.call);
  return invocation;
}

}  // namespace clsweep
