#include "cli/options/problems.hpp"

#include <fmt/core.h>

#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"

namespace clsweep::cli {

std::vector<Option> problem_options(const std::vector<Option>& own) {
  std::vector options{workload_option, batch_option,  training_option, family_option,
                      forbid_option,   device_option, icd_option,      database_option};
  options.insert(options.end(), own.begin(), own.end());
  return options;
}

Workload load_workloads(const Arguments& arguments, const std::vector<std::string>& sources,
                        Workload first) {
  const auto batch = arguments.integer("batch", 1);
  Workload workload = with_batch(std::move(first), batch);
  for (const std::string& source : sources)
    std::ranges::move(load_workload(source, batch), std::back_inserter(workload));
  return arguments.has("training") ? with_backward_passes(workload) : workload;
}

Workload given_problems(const Arguments& arguments) {
  // The words of a problem that was not quoted belong to the operation before them.
  std::vector<std::string> problems;
  for (const std::string& operand : arguments.operands()) {
    const bool continues = operand.find('=') < operand.find_first_of(" ,") && !problems.empty();
    (continues ? problems.back() += ' ' : problems.emplace_back()) += operand;
  }
  Workload workload;
  for (const std::string& text : problems) {
    try {
      std::ranges::move(parse_entries(text), std::back_inserter(workload));
    } catch (const InputError& error) {
      throw InputError(fmt::format("in '{:.100}': {}", text, error.what()));
    }
  }
  return load_workloads(arguments, arguments.all("workload"), std::move(workload));
}

Workload required_problems(const Arguments& arguments) {
  Workload workload = given_problems(arguments);
  if (workload.empty())
    throw InputError("name a problem, such as 'gemm m=512 n=512 k=512', or a --workload");
  return workload;
}

}  // namespace clsweep::cli
