#pragma once

#include "kernels/gemm/common/planner.hpp"

namespace clsweep::gemm {

struct Matrix {
  Role buffer;
  Placement place;
};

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

  [[nodiscard]] Operand a() const override { return described(a_); }
  [[nodiscard]] Operand b() const override { return described(b_); }
  void pack(Packing a, Packing b) override;

 private:
  struct Source {
    Matrix matrix;
    std::int64_t size;
    bool k_major;
    bool padded = false;  // with zeros, to whole quads
  };

  [[nodiscard]] Addressing addressing(const std::optional<Placement>& parts,
                                      bool fixed) const override;
  [[nodiscard]] std::int64_t alignment_of(const Matrix& matrix) const;
  [[nodiscard]] Operand described(const Source& source) const;
  std::int64_t add_copy(Source& source, Packing packing, KernelArguments& arguments);

  Source a_;
  Source b_;
  Matrix c_;
  bool buffers_aligned_;
};

}  // namespace clsweep::gemm
