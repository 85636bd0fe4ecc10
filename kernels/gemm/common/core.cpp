#include "kernels/gemm/common/core.hpp"

#include "kernels/gemm/common/packing.hpp"
#include "kernels/gemm/common/strided_planner.hpp"

namespace clsweep::gemm {
namespace {

Files in_order(std::initializer_list<Files> lists) {
  Files all;
  for (const Files& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

// What comes between the files of kernels/common and a kernel.
Files common_files(const Planner& planner) {
  return in_order({{"gemm/common/epilogue.cl",
                    planner.operands() == Operands::strided ? "gemm/common/strided.cl"
                                                            : "conv/implicit/windows.cl",
                    "gemm/common/output.cl"},
                   planner.decoder_files(),
                   {"gemm/common/product.cl"}});
}

StridedPlanner planner_for(const Gemm& problem, const Call& call, const Device& device) {
  Wiring wiring{matrix_in(problem, call, Role::a), matrix_in(problem, call, Role::b),
                matrix_in(problem, call, Role::c)};
  if (problem.layout == Layout::column) std::swap(wiring.a, wiring.b);
  return {as_row_major(problem), wiring, call.buffers_aligned, device};
}

class GemmFamily final : public FamilyOf<Gemm> {
 public:
  explicit GemmFamily(const Core& core) : FamilyOf(core.name()), core_(core) {}

  [[nodiscard]] bool portable() const override { return core_.portable(); }
  [[nodiscard]] Trust trust_on(const Device& device) const override {
    return core_.trust_on(device);
  }

 private:
  [[nodiscard]] Answer offer_for(const Gemm& problem, const Device& device) const override {
    return core_.offer_on_matrices(as_row_major(problem), device);
  }

  [[nodiscard]] Plan plan_for(const Gemm& problem, const Call& call, const Device& device,
                              const Config& config) const override {
    return core_.plan(planner_for(problem, call, device), config);
  }

  [[nodiscard]] PreparedAs copy_wanted_for(const Gemm& problem,
                                           const Config& config) const override {
    return core_.copy_for(as_row_major(problem), config);
  }
  [[nodiscard]] bool reads(PreparedAs copy) const override { return core_.reads(copy); }
  [[nodiscard]] Preparation copy_for(const Gemm& problem, const Call& call, const Device& device,
                                     PreparedAs copy) const override {
    return planner_for(problem, call, device).prepare(copy, call);
  }

  const Core& core_;
};

}  // namespace

PreparedAs Core::copy_for(const Gemm& problem) const {
  const Type type = tensor(problem, problem.constant == Constant::a ? Role::a : Role::b).type;
  if (is_quantised(type)) return PreparedAs::blocks;
  const PreparedAs best = best_copy(problem.constant);
  return type != problem.type && best == PreparedAs::row_contiguous ? PreparedAs::k_major : best;
}

PreparedAs Core::copy_for(const Gemm& problem, const Config& config) const {
  if (!reads_images() || !config.contains("PACK")) return copy_for(problem);
  const InImages images = images_of(config.at("PACK"));
  return (problem.constant == Constant::a ? images.a : images.b) ? PreparedAs::image
                                                                 : copy_for(problem);
}

Answer Core::offer_on_matrices(Gemm problem, const Device& device) const {
  if (problem.constant == Constant::a)
    problem.a_transposed = is_k_major(copy_for(problem)) == false;
  if (problem.constant == Constant::b) problem.b_transposed = is_k_major(copy_for(problem)) == true;
  return offer(problem, device, Operands::strided);
}

Plan Core::plan(Planner&& planner, const Config& config) const {
  const MainKernel kernel = prepare(planner, config);
  const Files common = common_files(planner);
  const Files reduction = in_order({common, {"gemm/common/reduce.cl"}});
  const Files images = reads_images() ? Files{"gemm/common/images.cl"} : Files();
  const Files all = in_order({prelude(), common, images, kernel.variant, files()});
  return std::move(planner).finish(kernel, all, reduction);
}

std::shared_ptr<const Family> gemm_family(const Core& core) {
  return std::make_shared<GemmFamily>(core);
}

}  // namespace clsweep::gemm
