#include "kernels/conv/common/layer.hpp"

#include <fmt/format.h>

namespace clsweep::conv {

Files with_layer_files(std::string_view own) {
  return {"gemm/common/epilogue.cl", "conv/common/layer.cl", own};
}

Launch layer_launch(const Conv& problem, Fixed fixed, const std::string& definitions,
                    const Files& files) {
  Geometry size(fixed == Fixed::all);
  const auto window = [&](std::int64_t value) {
    return fixed == Fixed::window ? std::to_string(value) : size(value);
  };
  std::vector<std::string> fields{size.at_run_time(problem.n), size(problem.c), size(problem.k),
                                  size(problem.groups)};
  for (const Direction& d : {problem.y, problem.x}) {
    fields.insert(fields.end(), {size(d.image), window(d.filter), size(d.result()),
                                 window(d.stride), window(d.dilation), window(d.pad_before)});
  }
  Launch launch{.arguments = scalars_for(problem.activation)};
  launch.program.text = type_definitions(problem.type, problem.type, problem.activation) +
                        definition("BIAS", problem.bias ? 1 : 0) +
                        definition("FORWARD", static_cast<int>(Pass::forward)) +
                        definition("BACKWARD_DATA", static_cast<int>(Pass::backward_data)) +
                        definition("BACKWARD_FILTER", static_cast<int>(Pass::backward_filter)) +
                        definition("PASS", static_cast<int>(problem.pass)) +
                        definition("NHWC", static_cast<int>(problem.layout)) +
                        definition("LAYER", fmt::format("{{{}}}", fmt::join(fields, ", "))) +
                        size.parameters() + definitions + program_from(files);
  for (const auto& more : {pointer_to(Role::a), pointer_to(Role::b), pointer_to(Role::c),
                           pointer_to_bias(problem.bias), size.arguments()}) {
    append(launch.arguments, more);
  }
  return launch;
}

}  // namespace clsweep::conv
