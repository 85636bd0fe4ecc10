#include <utility>

#include "tests/bench/operands.hpp"
#include "tests/descriptor.hpp"

namespace clsweep::bench {

Contender clsweep_contender(cl_command_queue queue, bool tuned) {
  Options options;
  if (!tuned) options.database = options.server = "";
  const auto library = std::make_shared<Handle>(options);
  const auto gemm = [=](const Gemm& problem, const Reference& reference) {
    const auto data = std::make_shared<DeviceOperands>(queue, reference);
    const GemmDesc desc = desc_of(problem, dense_call(problem));
    GemmArgs args((*data)[Role::a], (*data)[Role::b], (*data)[Role::c]);
    args.alpha = reference.alpha();
    if (problem.constant == Constant::b) {
      const auto plan = std::make_shared<PlanHandle>(library->plan(queue, desc));
      plan->prepare(queue, PrepareArgs(std::exchange(args.b, nullptr)));
      return Ways{data->with([plan, queue, args, data] { plan->run(queue, args); })};
    }
    return Ways{
        data->with([library, queue, desc, args, data] { library->gemm(queue, desc, args); })};
  };
  const auto conv = [=](const Conv& problem, const Reference& reference) {
    const auto data = std::make_shared<DeviceOperands>(queue, reference);
    const auto buffer = [&](Part part) { return (*data)[role_of(problem, part)]; };
    ConvArgs args(buffer(Part::image), buffer(Part::filter), buffer(Part::result));
    args.alpha = reference.alpha();
    return Ways{data->with([library, queue, desc = desc_of(problem), args, data] {
      library->conv(queue, desc, args);
    })};
  };
  return {tuned ? "clsweep" : "untuned", clsweep_version(), gemm, conv};
}

}  // namespace clsweep::bench
