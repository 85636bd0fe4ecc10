#include "kernels/gemm/common/strided_planner.hpp"

namespace clsweep::gemm {
namespace {

constexpr std::int64_t pack_block_lines = 32;
constexpr std::int64_t pack_block_length = 64;
constexpr std::int64_t pack_pitch_bytes = 64;

KernelArguments pointer_to(const Matrix& matrix) {
  return clsweep::pointer_to(matrix.buffer, matrix.place.offset);
}
KernelArguments strides_of(const Matrix& matrix) {
  return {as_int(matrix.place.ld), as_int(matrix.place.stride)};
}

}  // namespace

StridedPlanner::StridedPlanner(const Gemm& problem, const Wiring& wiring, bool buffers_aligned,
                               const Device& device, Plan start)
    : Planner(problem, device, wiring.scalars, std::move(start)),
      a_{wiring.a, problem.m, !problem.a_transposed},
      b_{wiring.b, problem.n, problem.b_transposed},
      c_(wiring.c),
      buffers_aligned_(buffers_aligned) {}

std::int64_t StridedPlanner::alignment_of(const Matrix& matrix) const {
  if (!buffers_aligned_ && matrix.buffer != Role::scratch) return 1;
  return common_alignment({matrix.place.offset, matrix.place.ld, matrix.place.stride});
}

Operand StridedPlanner::described(const Source& source) const {
  const std::int64_t alignment = alignment_of(source.matrix);
  const std::int64_t length = source.k_major ? problem().k : source.size;
  const std::int64_t runs = source.padded ? alignment : common_alignment({alignment, length});
  return {source.k_major, source.padded || runs % 4 == 0, alignment, runs};
}

void StridedPlanner::pack(Packing a, Packing b) {
  if (a == Packing::none && b == Packing::none) return;
  KernelArguments first;
  KernelArguments second;
  const std::int64_t first_groups = add_copy(a_, a, first);
  const std::int64_t second_groups = add_copy(b_, b, second);
  KernelArguments arguments{Role::scratch, as_int(first_groups)};
  // A copy that is not made has no work-groups, so any arguments will do for it.
  append(arguments, first.empty() ? second : first);
  append(arguments, second.empty() ? first : second);
  const std::int64_t group_size = helper_group_size(device());
  add_launch(
      {.program = {type_definitions(problem().type, problem().type) +
                   definition("BLOCK_LINES", pack_block_lines) +
                   definition("BLOCK_LENGTH", pack_block_length) +
                   definition("GROUP_SIZE", group_size) + program_from({"gemm/common/pack.cl"})},
       .kernel = "pack",
       .groups = as_int(first_groups + second_groups),
       .group_size = group_size,
       .arguments = arguments});
}

// Points the source at its copy, and returns the work-groups that make it.
std::int64_t StridedPlanner::add_copy(Source& source, Packing packing, KernelArguments& arguments) {
  if (packing == Packing::none) return 0;
  const bool k_major = packing == Packing::k_major;
  const std::int64_t bytes = size_of(problem().type);
  const std::int64_t lines = k_major ? source.size : problem().k;
  const std::int64_t length = k_major ? problem().k : source.size;
  const std::int64_t pitch = round_up(length, pack_pitch_bytes / bytes);
  const std::int64_t matrices = source.matrix.place.stride == 0 ? 1 : problem().batch;
  const std::int64_t offset = reserve_scratch(as_int(matrices * lines * pitch) * bytes) / bytes;

  arguments = pointer_to(source.matrix);
  append(arguments, strides_of(source.matrix));
  append(arguments, {std::int32_t{k_major != source.k_major ? 1 : 0}, offset, as_int(lines),
                     as_int(length), as_int(pitch)});
  source = {{Role::scratch, {offset, pitch, matrices == 1 ? 0 : lines * pitch}},
            source.size,
            k_major,
            true};
  return matrices * ceil_div(lines, pack_block_lines) * ceil_div(pitch, pack_block_length);
}

Planner::Addressing StridedPlanner::addressing(const std::optional<Placement>& parts,
                                               bool fixed) const {
  const Matrix c = parts ? Matrix{Role::scratch, *parts} : c_;
  Addressing where{.a = pointer_to(a_.matrix),
                   .b = pointer_to(b_.matrix),
                   .c = pointer_to(c),
                   .c_aligned = parts || (alignment_of(c) % 4 == 0 && problem().n % 4 == 0)};
  for (const Matrix& matrix : {a_.matrix, b_.matrix, c}) append(where.geometry, strides_of(matrix));
  // Those in scratch memory follow the problem's size, which is smaller in a first trial.
  for (const auto& [name, matrix] : {std::pair{"FIXED_LDA", a_.matrix}, {"FIXED_LDB", b_.matrix}}) {
    where.definitions +=
        definition(name, fixed && matrix.buffer != Role::scratch ? matrix.place.ld : 0);
  }
  return where;
}

}  // namespace clsweep::gemm
