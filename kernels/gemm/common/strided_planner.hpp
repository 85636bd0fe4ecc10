#pragma once

#include "kernels/gemm/common/planner.hpp"

namespace clsweep::gemm {

struct Matrix {
  Role buffer;
  Placement place;
  PreparedAs prepared = PreparedAs::nothing;
  std::optional<ScratchImage> image;  // in place of the buffer

  [[nodiscard]] bool in_image() const { return image || prepared == PreparedAs::image; }
  // Its buffer and offset, or else its image.
  [[nodiscard]] KernelArguments pointer() const {
    if (image) return {*image};
    return in_image() ? KernelArguments{buffer} : pointer_to(buffer, place.offset);
  }
};

// The tensor in that role, or its prepared copy.
Matrix matrix_in(const Problem& problem, const Call& call, Role role);

// Which buffers a row-major product reads and writes.
struct Wiring {
  Matrix a;
  Matrix b;
  Matrix c;
  std::array<Scalar, 2> scalars{Scalar::alpha, Scalar::beta};
};

// Plans a product of matrices.
class StridedPlanner final : public Planner {
 public:
  StridedPlanner(const Gemm& problem, const Wiring& wiring, bool buffers_aligned,
                 const Device& device, Plan start = {});

  [[nodiscard]] Operands operands() const override { return Operands::strided; }
  [[nodiscard]] Operand a() const override { return described(a_); }
  [[nodiscard]] Operand b() const override { return described(b_); }
  void pack(Packing a, Packing b) override;
  void pack_into_images(InImages operands) override;
  void expand_weights() override;
  [[nodiscard]] Files decoder_files() const override;

  // In place of the product: makes the lasting copy of its constant operand.
  Preparation prepare(PreparedAs copy_as, Call call) &&;

 private:
  struct Source {
    Matrix matrix;
    Type type;
    std::int64_t size;
    bool k_major;
    bool padded = false;  // with zeros, to whole quads
  };

  [[nodiscard]] Source source_of(const Matrix& matrix, Role role) const;
  [[nodiscard]] bool is_coded(const Source& source) const { return source.type != problem().type; }
  [[nodiscard]] std::int64_t matrices_of(const Source& source) const {
    return source.matrix.place.stride == 0 ? 1 : problem().batch;
  }
  // As a kernel counts them.
  [[nodiscard]] Placement steps_of(const Source& source) const;
  [[nodiscard]] std::string decoder_definitions() const;

  [[nodiscard]] Addressing addressing(const std::optional<Placement>& parts,
                                      bool fixed) const override;
  [[nodiscard]] std::int64_t alignment_of(const Matrix& matrix) const;
  [[nodiscard]] Operand described(const Source& source) const;
  std::int64_t add_copy(Source& source, Packing packing, bool into_image,
                        KernelArguments& arguments);
  void copy(Packing a, Packing b, bool into_images = false);
  // These point the source at its copy.
  void cut_into_panels(Source& source);
  void interleave_blocks(Source& source);
  // With a work-item for each of `items`, whose number is the last argument.
  void add_helper(std::string text, std::string kernel, KernelArguments arguments,
                  std::int64_t items);

  Source a_;
  Source b_;
  Matrix c_;
  bool buffers_aligned_;
};

}  // namespace clsweep::gemm
