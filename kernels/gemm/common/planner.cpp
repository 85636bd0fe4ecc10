#include "kernels/gemm/common/planner.hpp"

#include <fmt/core.h>

#include <bit>

namespace clsweep::gemm {
namespace {

constexpr std::int64_t pack_block_lines = 32;
constexpr std::int64_t pack_block_length = 64;
constexpr std::int64_t pack_pitch_bytes = 64;

std::string definition(std::string_view name, const auto& value) {
  return fmt::format("#define {} {}\n", name, value);
}

std::string type_definitions(Type input, Type output) {
  return definition("INPUT", static_cast<int>(input)) +
         definition("OUTPUT", static_cast<int>(output));
}

std::string joined_files(std::initializer_list<std::string_view> files) {
  std::string text;
  for (const auto file : files) text += kernel_file(file);
  return text;
}

std::int32_t as_int(std::int64_t value) {
  if (value > max_elements) throw Declined("its scratch memory or its grid would be too large");
  return static_cast<std::int32_t>(value);
}

void append(std::vector<Argument>& arguments, const std::vector<Argument>& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

std::vector<Argument> matrix_arguments(Role buffer, const Placement& place) {
  const Argument offset = buffer == Role::scratch ? Argument(place.offset) : OffsetOf{buffer};
  return {buffer, offset, as_int(place.ld), as_int(place.stride)};
}

bool lines_start_at_multiples(const Placement& place, std::int64_t elements) {
  return place.offset % elements == 0 && place.ld % elements == 0 && place.stride % elements == 0;
}

}  // namespace

bool Operand::aligned_to(std::int64_t elements) const {
  return buffer_aligned && lines_start_at_multiples(place, elements);
}

Planner::Planner(const Problem& problem, const Call& call, const Device& device)
    : problem_(as_row_major(problem)),
      call_(call),
      helper_group_size_(std::min(128U, std::bit_floor<unsigned>(as_int(device.max_group_size)))),
      split_depth_(problem.k) {
  const Role a = problem.layout == Layout::row ? Role::a : Role::b;
  const Role b = problem.layout == Layout::row ? Role::b : Role::a;
  a_ = {a, call[a], problem_.m, !problem_.a_transposed, call.buffers_aligned};
  b_ = {b, call[b], problem_.n, problem_.b_transposed, call.buffers_aligned};
  plan_.scalar_type = sum_type(problem.i8_output ? Type::f32 : problem.type);
}

bool Planner::has_whole_quads(const Operand& operand) const {
  if (operand.buffer == Role::scratch) return true;
  return operand.aligned_to(4) && (operand.k_major ? problem_.k : operand.size) % 4 == 0;
}

void Planner::pack(Packing a, Packing b) {
  if (a == Packing::none && b == Packing::none) return;
  std::vector<Argument> first;
  std::vector<Argument> second;
  const std::int64_t first_groups = add_copy(a_, a, first);
  const std::int64_t second_groups = add_copy(b_, b, second);
  std::vector<Argument> arguments{Role::scratch, as_int(first_groups)};
  // A copy that is not made has no work-groups, so any arguments will do for it.
  append(arguments, first.empty() ? second : first);
  append(arguments, second.empty() ? first : second);
  const std::string text = type_definitions(problem_.type, problem_.type) +
                           definition("BLOCK_LINES", pack_block_lines) +
                           definition("BLOCK_LENGTH", pack_block_length) +
                           definition("GROUP_SIZE", helper_group_size_) +
                           joined_files({"gemm/common/types.cl", "gemm/common/pack.cl"});
  plan_.launches.push_back({.program = {.text = text},
                            .kernel = "pack",
                            .groups = as_int(first_groups + second_groups),
                            .group_size = helper_group_size_,
                            .arguments = arguments});
}

// Points the operand at its copy, and returns the work-groups that make it.
std::int64_t Planner::add_copy(Operand& operand, Packing packing, std::vector<Argument>& arguments) {
  if (packing == Packing::none) return 0;
  const bool k_major = packing == Packing::k_major;
  const std::int64_t bytes = size_of(problem_.type);
  const std::int64_t lines = k_major ? operand.size : problem_.k;
  const std::int64_t length = k_major ? problem_.k : operand.size;
  const std::int64_t pitch = round_up(length, pack_pitch_bytes / bytes);
  const std::int64_t matrices = operand.place.stride == 0 ? 1 : problem_.batch;
  const std::int64_t offset = reserve_scratch(as_int(matrices * lines * pitch) * bytes) / bytes;

  arguments = matrix_arguments(operand.buffer, operand.place);
  append(arguments, {std::int32_t{k_major != operand.k_major ? 1 : 0}, offset, as_int(lines),
                     as_int(length), as_int(pitch)});
  operand = {.buffer = Role::scratch,
             .place = {offset, pitch, matrices == 1 ? 0 : lines * pitch},
             .size = operand.size,
             .k_major = k_major,
             .buffer_aligned = true};
  return matrices * ceil_div(lines, pack_block_lines) * ceil_div(pitch, pack_block_length);
}

void Planner::split_k(std::int64_t parts, std::int64_t step) {
  if (parts == 1) return;
  split_depth_ = round_up(ceil_div(problem_.k, parts), step);
  splits_ = ceil_div(problem_.k, split_depth_);
  // Even a single part goes through the reduction, so that a smaller k runs the same programs.
  partial_ = true;
}

void Planner::define(std::string_view name, std::string_view value) {
  definitions_ += definition(name, value);
}

void Planner::define(std::string_view name, std::int64_t value) {
  definitions_ += definition(name, value);
}

void Planner::define(const Config& config, std::initializer_list<const char*> names) {
  for (const char* name : names) define(name, config.at(name));
}

std::int64_t Planner::tiles(std::int64_t tile_m, std::int64_t tile_n) const {
  return as_int(ceil_div(problem_.m, tile_m) * ceil_div(problem_.n, tile_n) * problem_.batch *
                splits_);
}

std::string Planner::output_definitions(bool partial) const {
  const bool aligned =
      call_.buffers_aligned && lines_start_at_multiples(call_[Role::c], 4) && problem_.n % 4 == 0;
  const Type output = partial ? sum_type(problem_.type) : tensor(problem_, Role::c).type;
  return type_definitions(problem_.type, output) + definition("PARTIAL", partial ? 1 : 0) +
         definition("C_ALIGNED", partial || aligned ? 1 : 0) +
         definition("BIAS", partial ? 0 : static_cast<int>(problem_.bias)) +
         definition("ACTIVATION", partial ? 0 : static_cast<int>(problem_.activation));
}

// Not every driver takes a null buffer, so A stands in for an absent bias.
std::vector<Argument> Planner::bias_arguments() const {
  if (problem_.bias == Bias::none) return {Role::a, std::int64_t{0}};
  return {Role::bias, OffsetOf{Role::bias}};
}

Launch Planner::reduction(const Placement& parts) const {
  std::vector<Argument> arguments{as_int(problem_.m), as_int(problem_.n), as_int(problem_.batch),
                                  as_int(splits_),    Scalar::alpha,      Scalar::beta,
                                  Role::scratch,      parts.offset / 4};
  append(arguments, matrix_arguments(Role::c, call_[Role::c]));
  append(arguments, bias_arguments());
  const std::string files =
      joined_files({"gemm/common/types.cl", "gemm/common/output.cl", "gemm/common/reduce.cl"});
  return {.program = {.text = output_definitions(false) + files},
          .kernel = "reduce",
          .groups = ceil_div(problem_.batch * parts.stride / 4, helper_group_size_),
          .group_size = helper_group_size_,
          .arguments = arguments};
}

Plan Planner::finish(const std::string& source, const MainKernel& kernel) {
  std::vector<Argument> arguments{as_int(problem_.m),     as_int(problem_.n),   as_int(problem_.k),
                                  as_int(problem_.batch), as_int(split_depth_), std::int32_t{band_},
                                  Scalar::alpha,          Scalar::beta};
  for (const auto& [letter, operand] : {std::pair{'A', a_}, {'B', b_}}) {
    append(arguments, matrix_arguments(operand.buffer, operand.place));
    define(fmt::format("{}_K_MAJOR", letter), operand.k_major ? 1 : 0);
    define(fmt::format("{}_ALIGNED", letter), has_whole_quads(operand) ? 1 : 0);
    define(fmt::format("FIXED_LD{}", letter),
           fixed_lds_ && operand.buffer != Role::scratch ? operand.place.ld : 0);
  }

  Placement output = call_[Role::c];
  if (partial_) {
    const std::int64_t bytes = size_of(sum_type(problem_.type));
    output.ld = round_up(problem_.n, 4);
    output.stride = problem_.m * output.ld;
    output.offset =
        reserve_scratch(as_int(output.stride * problem_.batch * splits_) * bytes) / bytes;
  }
  append(arguments, matrix_arguments(partial_ ? Role::scratch : Role::c, output));
  append(arguments, bias_arguments());
  append(arguments, kernel.arguments);

  const std::string text = output_definitions(partial_) + definitions_ + source;
  plan_.launches.push_back({.program = {text, kernel.options, kernel.needs_sm90a},
                            .kernel = kernel.name,
                            .groups = kernel.groups,
                            .group_size = kernel.group_size,
                            .arguments = arguments});
  if (partial_) plan_.launches.push_back(reduction(output));
  return std::move(plan_);
}

std::vector<std::string_view> with_common_files(std::initializer_list<std::string_view> own) {
  std::vector<std::string_view> files{"gemm/common/types.cl", "gemm/common/output.cl",
                                      "gemm/common/product.cl"};
  files.insert(files.end(), own);
  return files;
}

}  // namespace clsweep::gemm
