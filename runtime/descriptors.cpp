#include "runtime/descriptors.hpp"

#include <fmt/core.h>

#include <cmath>

#include "os/error.hpp"

namespace clsweep {
namespace {

// A later release's struct is longer. Its new fields mean "as before" when they are zero.
template <typename Struct>
const Struct& checked(const Struct* given, std::string_view name) {
  constexpr std::size_t max_size = 4096;
  if (given == nullptr) throw InputError(fmt::format("{} is null", name));
  if (given->size < sizeof(Struct) || given->size > max_size) {
    throw InputError(fmt::format("{}.size is {}; fill it with its _init function", name, given->size));
  }
  const std::span bytes(reinterpret_cast<const unsigned char*>(given), given->size);
  if (std::ranges::any_of(bytes.subspan(sizeof(Struct)), [](auto byte) { return byte != 0; })) {
    throw InputError(fmt::format("{} sets fields that need a newer libclsweep", name));
  }
  return *given;
}

template <typename Enum>
Enum enumerator(std::int32_t value, std::int32_t last, std::string_view name) {
  if (value < 0 || value > last) throw InputError(fmt::format("desc.{} is {}", name, value));
  return static_cast<Enum>(value);
}

void require_whole(double value, std::string_view name) {
  if (value != std::trunc(value) || std::abs(value) > max_elements) {
    throw InputError(fmt::format("{} is {}, but must be a whole number for i32 output", name, value));
  }
}

std::int64_t clamped(std::size_t value) {
  return static_cast<std::int64_t>(
      std::min<std::uint64_t>(value, std::numeric_limits<std::int64_t>::max()));
}

}  // namespace

Settings read_options(const clsweep_options* options) {
  Settings settings = Settings::from_environment();
  if (options == nullptr) return settings;
  const clsweep_options& given = checked(options, "options");
  if (given.server != nullptr) settings.server.url = given.server;
  if (given.token != nullptr) settings.server.token = given.token;
  if (given.database != nullptr) settings.database = given.database;
  if (given.cache != nullptr) settings.cache = given.cache;
  if (given.verbose >= 0) settings.verbose = given.verbose > 0;
  if (given.server_timeout_ms >= 0) settings.server_timeout_seconds = given.server_timeout_ms / 1e3;
  return settings;
}

Described read_desc(const clsweep_gemm_desc* desc) {
  const clsweep_gemm_desc& given = checked(desc, "desc");
  const bool i8_output = given.type == CLSWEEP_I8_I8;
  const Problem problem{
      .m = given.m,
      .n = given.n,
      .k = given.k,
      .batch = given.batch,
      .type = i8_output ? Type::i8 : enumerator<Type>(given.type, CLSWEEP_I8_I32, "type"),
      .i8_output = i8_output,
      .layout = enumerator<Layout>(given.layout, CLSWEEP_COLUMN_MAJOR, "layout"),
      .a_transposed = given.transpose_a != 0,
      .b_transposed = given.transpose_b != 0,
      .bias = enumerator<Bias>(given.bias, CLSWEEP_BIAS_PER_ROW, "bias"),
      .activation = enumerator<Activation>(given.activation, CLSWEEP_GELU, "activation")};
  validate(problem);

  Call call = dense_call(problem);
  call.scratch_limit = clamped(given.scratch_limit);
  const auto place = [&](Role role, std::int64_t ld, std::int64_t stride) {
    if (ld != CLSWEEP_DENSE) call[role].ld = ld;
    if (problem.batch == 1) return;
    const auto lines = tensor(problem, role).lines;
    const auto dense = lines * std::clamp<std::int64_t>(call[role].ld, 0, max_elements);
    call[role].stride = stride == CLSWEEP_DENSE ? dense : stride;
  };
  place(Role::a, given.lda, given.stride_a);
  place(Role::b, given.ldb, given.stride_b);
  place(Role::c, given.ldc, given.stride_c);
  return {problem, call};
}

Invocation read_args(const Described& described, const clsweep_gemm_args* args) {
  const clsweep_gemm_args& given = checked(args, "args");
  if (given.batch < 0 || given.batch > described.problem.batch) {
    throw InputError(fmt::format("args.batch is {}, but desc.batch is {}", given.batch,
                                 described.problem.batch));
  }
  if (given.wait_count > 0 && given.wait_list == nullptr) throw InputError("args.wait_list is null");
  if (tensor(described.problem, Role::c).type == Type::i32) {
    require_whole(given.alpha, "alpha");
    require_whole(given.beta, "beta");
  }
  Invocation invocation{
      .problem = described.problem,
      .call = described.call,
      .bindings = {.buffers = {given.a, given.b, given.c, given.bias, given.scratch},
                   .alpha = given.alpha,
                   .beta = given.beta},
      .ordering = {{given.wait_list, given.wait_count}, given.event}};
  if (given.batch > 0) invocation.problem.batch = given.batch;
  invocation.call[Role::a].offset = clamped(given.offset_a);
  invocation.call[Role::b].offset = clamped(given.offset_b);
  invocation.call[Role::c].offset = clamped(given.offset_c);
  invocation.call[Role::bias].offset = clamped(given.offset_bias);
  validate(invocation.problem, invocation.call);
  return invocation;
}

}  // namespace clsweep
