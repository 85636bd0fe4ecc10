#include "tests/bench/operands.hpp"
#include "tests/descriptor.hpp"

namespace clsweep::bench {

Contender clsweep_contender(cl_command_queue queue, bool tuned) {
  Options options;
  if (!tuned) options.database = options.server = "";
  const auto library = std::make_shared<Handle>(options);
  return {tuned ? "clsweep" : "untuned", clsweep_version(),
          [=](const Problem& problem, const Reference& reference) {
            const auto data = std::make_shared<DeviceOperands>(queue, reference);
            const GemmDesc desc = desc_of(problem, dense_call(problem));
            GemmArgs args((*data)[Role::a], (*data)[Role::b], (*data)[Role::c]);
            args.alpha = reference.alpha();
            return data->with([library, queue, desc, args, data] { library->gemm(queue, desc, args); });
          }};
}

}  // namespace clsweep::bench
