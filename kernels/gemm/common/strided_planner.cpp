#include "kernels/gemm/common/strided_planner.hpp"

#include "kernels/gemm/weights/weights.hpp"

namespace clsweep::gemm {

Matrix matrix_in(const Problem& problem, const Call& call, Role role) {
  return {role, call[role], is_prepared(problem, call, role) ? call.prepared : PreparedAs::nothing};
}

StridedPlanner::StridedPlanner(const Gemm& problem, const Wiring& wiring, bool buffers_aligned,
                               const Device& device, Plan start)
    : Planner(problem, device, wiring.scalars, std::move(start)),
      a_(source_of(wiring.a, Role::a)),
      b_(source_of(wiring.b, Role::b)),
      c_(wiring.c),
      buffers_aligned_(buffers_aligned) {}

StridedPlanner::Source StridedPlanner::source_of(const Matrix& matrix, Role role) const {
  const Gemm& p = problem();
  Source source{matrix, tensor(p, role).type, role == Role::a ? p.m : p.n,
                role == Role::a ? !p.a_transposed : p.b_transposed};
  if (const auto k_major = is_k_major(matrix.prepared)) {
    source.k_major = *k_major;
    source.padded = true;
  }
  return source;
}

std::int64_t StridedPlanner::alignment_of(const Matrix& matrix) const {
  if (matrix.prepared == PreparedAs::panels) return rows_side_by_side(problem().type, device());
  if (!buffers_aligned_ && matrix.buffer != Role::scratch && matrix.prepared == PreparedAs::nothing)
    return 1;
  return common_alignment({matrix.place.offset, matrix.place.ld, matrix.place.stride});
}

Operand StridedPlanner::described(const Source& source) const {
  // A decoder gives any run, wherever its block lies.
  const std::int64_t alignment =
      is_quantised(source.type) ? alignment_period : alignment_of(source.matrix);
  const std::int64_t length = source.k_major ? problem().k : source.size;
  const std::int64_t runs = source.padded ? alignment : common_alignment({alignment, length});
  return {source.k_major, source.padded || runs % 4 == 0, alignment, runs,
          source.matrix.in_image()};
}

Placement StridedPlanner::steps_of(const Source& source) const {
  const Placement& place = source.matrix.place;
  if (source.matrix.in_image()) return {0, 1, place.stride / place.ld};
  if (!is_coded(source) || source.matrix.prepared == PreparedAs::blocks) return place;
  return {place.offset, halves_of(source.type, place.ld), halves_of(source.type, place.stride)};
}

Files StridedPlanner::decoder_files() const {
  return is_coded(a_) || is_coded(b_) ? weights_files(problem().weights_type()) : Files();
}

std::string StridedPlanner::decoder_definitions() const {
  if (!is_coded(a_) && !is_coded(b_)) return "";
  const Source& source = is_coded(a_) ? a_ : b_;
  const bool is_interleaved = source.matrix.prepared == PreparedAs::blocks;
  return definition(is_coded(a_) ? "A_CODED" : "B_CODED", 1) +
         weights_definitions(source.type,
                             is_interleaved ? rows_side_by_side(problem().type, device()) : 0);
}

Planner::Addressing StridedPlanner::addressing(const std::optional<Placement>& parts,
                                               bool fixed) const {
  const Matrix c = parts ? Matrix{Role::scratch, *parts} : c_;
  Addressing where{.a = a_.matrix.pointer(),
                   .b = b_.matrix.pointer(),
                   .c = c.pointer(),
                   .definitions = decoder_definitions(),
                   .c_aligned = parts || (alignment_of(c) % 4 == 0 && problem().n % 4 == 0)};
  for (const Matrix& matrix : {a_.matrix, b_.matrix}) {
    if (matrix.buffer == Role::a && matrix.in_image()) where.any_buffer = Role::b;
  }
  for (const Placement& place : {steps_of(a_), steps_of(b_), c.place})
    append(where.geometry, {as_int(place.ld), as_int(place.stride)});
  // Those in scratch memory follow the problem's size, which is smaller in a first trial.
  for (const auto& [name, source] : {std::pair{"FIXED_LDA", a_}, {"FIXED_LDB", b_}}) {
    where.definitions +=
        definition(name, fixed && source.matrix.buffer != Role::scratch ? steps_of(source).ld : 0);
  }
  if (b_.matrix.prepared == PreparedAs::panels)
    where.definitions += definition("PANEL", rows_side_by_side(problem().type, device()));
  return where;
}

}  // namespace clsweep::gemm
