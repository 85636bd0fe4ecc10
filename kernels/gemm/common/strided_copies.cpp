// The launches that copy a product's operands: at each call, or once for a constant one.
#include "kernels/gemm/common/packing.hpp"
#include "kernels/gemm/common/strided_planner.hpp"
#include "kernels/gemm/weights/weights.hpp"

namespace clsweep::gemm {
namespace {

constexpr std::int64_t pack_pitch_bytes = 64;

}  // namespace

void StridedPlanner::pack(Packing a, Packing b) {
  if (b_.matrix.prepared == PreparedAs::panels && b != Packing::none)
    throw Declined("it cannot copy panels");
  copy(is_coded(a_) ? Packing::none : a, is_coded(b_) ? Packing::none : b);
}

void StridedPlanner::pack_into_images(InImages operands) {
  const auto packing = [](bool wanted, const Source& source) {
    if (!wanted || source.matrix.in_image()) return Packing::none;
    if (source.matrix.prepared == PreparedAs::panels) throw Declined("it cannot copy panels");
    return Packing::row_contiguous;
  };
  copy(packing(operands.a, a_), packing(operands.b, b_), true);
}

// If it copies both, they have one type.
void StridedPlanner::copy(Packing a, Packing b, bool into_images) {
  if (a == Packing::none && b == Packing::none) return;
  const Type type = (a == Packing::none ? b_ : a_).type;
  if (pack_block_lines(type, device()) == 0)
    throw Declined("the device has too little local memory to copy an operand");
  KernelArguments first;
  KernelArguments second;
  const std::int64_t first_groups = add_copy(a_, a, into_images, first);
  const std::int64_t second_groups = add_copy(b_, b, into_images, second);
  KernelArguments arguments{as_int(first_groups)};
  if (!into_images) arguments.emplace_back(Role::scratch);
  // A copy that is not made has no work-groups, so any arguments will do for it.
  append(arguments, first.empty() ? second : first);
  append(arguments, second.empty() ? first : second);
  const std::int64_t group_size = helper_group_size(device());
  add_launch({.program = {type_definitions(type, type) +
                          definition("BLOCK_LINES", pack_block_lines(type, device())) +
                          definition("BLOCK_LENGTH", pack_block_length) +
                          definition("GROUP_SIZE", group_size) +
                          definition("INTO_IMAGES", into_images ? 1 : 0) +
                          program_from({"gemm/common/pack.cl"})},
              .kernel = "pack",
              .groups = as_int(first_groups + second_groups),
              .group_size = group_size,
              .arguments = arguments});
}

// Points the source at its copy, and returns the work-groups that make it.
std::int64_t StridedPlanner::add_copy(Source& source, Packing packing, bool into_image,
                                      KernelArguments& arguments) {
  if (packing == Packing::none) return 0;
  const bool k_major = packing == Packing::k_major;
  const std::int64_t bytes = size_of(source.type);
  const std::int64_t lines = k_major ? source.size : problem().k;
  const std::int64_t length = k_major ? problem().k : source.size;
  const std::int64_t pitch = round_up(length, into_image ? 4 : pack_pitch_bytes / bytes);
  const std::int64_t matrices = matrices_of(source);
  const std::int64_t elements = as_int(matrices * lines * pitch);
  Matrix target{Role::scratch, {0, pitch, matrices == 1 ? 0 : lines * pitch}};
  if (into_image) {
    target.image = reserve_image({pitch / 4, matrices * lines, bytes});
  } else {
    target.place.offset = reserve_scratch(elements * bytes) / bytes;
  }

  const Placement& place = source.matrix.place;
  arguments = source.matrix.pointer();
  append(arguments,
         {as_int(place.ld), as_int(place.stride), std::int32_t{k_major != source.k_major ? 1 : 0},
          into_image ? Argument(*target.image) : target.place.offset, as_int(lines), as_int(length),
          as_int(pitch)});
  source = {target, source.type, source.size, k_major, true};
  return matrices * ceil_div(lines, pack_block_lines(source.type, device())) *
         ceil_div(pitch, pack_block_length);
}

void StridedPlanner::add_helper(std::string text, std::string kernel, KernelArguments arguments,
                                std::int64_t items) {
  const std::int64_t group_size = helper_group_size(device());
  arguments.emplace_back(as_int(items));
  add_launch({.program = {std::move(text)},
              .kernel = std::move(kernel),
              .groups = ceil_div(items, group_size),
              .group_size = group_size,
              .arguments = std::move(arguments)});
}

void StridedPlanner::expand_weights() {
  constexpr std::int64_t rows_of_an_item = 4, chunk = 8;
  if (!problem().has_blocks()) return;
  Source& source = is_coded(a_) ? a_ : b_;
  const Type type = problem().type;
  const std::int64_t k = problem().k, matrices = matrices_of(source);
  const std::int64_t offset =
      reserve_scratch(bytes_of(type, as_int(matrices * source.size * k))) / size_of(type);
  Files files{"gemm/common/epilogue.cl", "gemm/common/strided.cl"};
  std::ranges::copy(decoder_files(), std::back_inserter(files));
  files.emplace_back("gemm/weights/expand.cl");
  if (device().ptx_level > 0) files.insert(files.begin(), "gemm/tensor/ptx.cl");
  KernelArguments arguments = source.matrix.pointer();
  append(arguments, {as_int(steps_of(source).ld), as_int(steps_of(source).stride), Role::scratch,
                     offset, as_int(source.size), as_int(k)});
  add_helper(type_definitions(type, type) + decoder_definitions() +
                 definition("ROWS", rows_of_an_item) + definition("PTX_LEVEL", device().ptx_level) +
                 program_from(files),
             "expand", arguments, matrices * ceil_div(source.size, rows_of_an_item) * k / chunk);
  source = {{Role::scratch, {offset, k, matrices == 1 ? 0 : source.size * k}},
            type,
            source.size,
            true,
            true};
}

void StridedPlanner::cut_into_panels(Source& source) {
  const std::int64_t panel = rows_side_by_side(problem().type, device());
  const std::int64_t k = problem().k, matrices = matrices_of(source);
  const std::int64_t elements = round_up(source.size, panel) * k, ld = source.matrix.place.ld;
  reserve_scratch(bytes_of(source.type, as_int(matrices * elements)));
  KernelArguments arguments = source.matrix.pointer();
  append(arguments,
         {as_int(source.k_major ? ld : 1), as_int(source.k_major ? 1 : ld),
          as_int(source.matrix.place.stride), Role::scratch, as_int(source.size), as_int(k)});
  add_helper(type_definitions(source.type, source.type) + definition("PANEL", panel) +
                 program_from({"gemm/common/panels.cl"}),
             "cut_into_panels", arguments, matrices * elements / panel);
  source.matrix.place = {0, k, matrices == 1 ? 0 : elements};
}

// The copy's placement counts halves, since each row is filled up to whole chunks.
void StridedPlanner::interleave_blocks(Source& source) {
  const std::int64_t group = rows_side_by_side(problem().type, device());
  const std::int64_t blocks = problem().k / block_of(source.type).values,
                     matrices = matrices_of(source);
  const std::int64_t rows = round_up(source.size, group);
  const std::int64_t ld = round_up(halves_of(source.type, problem().k), group == 1 ? 8 : 2);
  reserve_scratch(2 * std::int64_t{as_int(matrices * rows * ld)});
  KernelArguments arguments = source.matrix.pointer();
  append(arguments, {as_int(steps_of(source).ld), as_int(steps_of(source).stride), Role::scratch,
                     as_int(ld), as_int(source.size), as_int(blocks)});
  add_helper(type_definitions(Type::f32, Type::f32) + weights_definitions(source.type, group) +
                 program_from({"gemm/weights/interleave.cl"}),
             "interleave", arguments, matrices * rows * blocks);
  source.matrix.place = {0, ld, matrices == 1 ? 0 : rows * ld};
}

Preparation StridedPlanner::prepare(PreparedAs copy_as, Call call) && {
  const bool is_a = problem().constant == Constant::a;
  Source& source = is_a ? a_ : b_;
  const Role role = source.matrix.buffer;
  if (copy_as == PreparedAs::panels) {
    cut_into_panels(source);
  } else if (copy_as == PreparedAs::blocks) {
    interleave_blocks(source);
  } else {
    const Packing packing =
        copy_as == PreparedAs::k_major ? Packing::k_major : Packing::row_contiguous;
    copy(is_a ? packing : Packing::none, is_a ? Packing::none : packing,
         copy_as == PreparedAs::image);
  }
  call[role] = source.matrix.place;
  return {take_plan(), call, source.type};
}

}  // namespace clsweep::gemm
