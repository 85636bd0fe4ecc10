#include "kernels/gemm/common/core.hpp"

#include "kernels/gemm/common/strided_planner.hpp"

namespace clsweep::gemm {
namespace {

Files in_order(std::initializer_list<Files> lists) {
  Files all;
  for (const Files& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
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
    return core_.offer(as_row_major(problem), device, Operands::strided);
  }

  [[nodiscard]] Plan plan_for(const Gemm& problem, const Call& call, const Device& device,
                              const Config& config) const override {
    Wiring wiring{.a = {Role::a, call[Role::a]},
                  .b = {Role::b, call[Role::b]},
                  .c = {Role::c, call[Role::c]}};
    if (problem.layout == Layout::column) std::swap(wiring.a, wiring.b);
    return core_.plan(StridedPlanner(as_row_major(problem), wiring, call.buffers_aligned, device),
                      Operands::strided, config);
  }

  const Core& core_;
};

}  // namespace

Files common_files(Operands operands) {
  return {"gemm/common/epilogue.cl",
          operands == Operands::strided ? "gemm/common/strided.cl" : "conv/implicit/windows.cl",
          "gemm/common/output.cl", "gemm/common/product.cl"};
}

Plan Core::plan(Planner&& planner, Operands operands, const Config& config) const {
  const MainKernel kernel = prepare(planner, config);
  const Files reduction = in_order({common_files(operands), {"gemm/common/reduce.cl"}});
  const Files all = in_order({prelude(), common_files(operands), kernel.variant, files(operands)});
  return std::move(planner).finish(kernel, all, reduction);
}

std::shared_ptr<const Family> gemm_family(const Core& core) {
  return std::make_shared<GemmFamily>(core);
}

}  // namespace clsweep::gemm
