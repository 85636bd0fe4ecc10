#include "cli/options/problems.hpp"

#include <fmt/core.h>

#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/output.hpp"
#include "os/paths.hpp"
#include "workloads/model_file.hpp"

namespace clsweep::cli {
namespace {

const BuiltInWorkload* built_in_named(const std::string& name) {
  const auto all = built_in_workloads();
  const auto found = std::ranges::find(all, lower_case(name), &BuiltInWorkload::name);
  return found == all.end() ? nullptr : &*found;
}

bool is_network(const std::string& source) {
  const BuiltInWorkload* workload = built_in_named(source);
  return workload != nullptr && workload->layers != nullptr;
}

bool has_sequence_length(const std::string& source) {
  const BuiltInWorkload* workload = built_in_named(source);
  return workload != nullptr && workload->default_length != 0;
}

bool is_model(const std::string& source) {
  return built_in_named(source) == nullptr && is_model_file(source);
}

// A model's reader warns of its own.
void warn_of_idle_dimensions(const Dimensions& dimensions,
                             const std::vector<std::string>& sources) {
  if (std::ranges::any_of(sources, is_model)) return;
  for (const auto& [name, value] : dimensions) {
    if (name == sequence_length && std::ranges::any_of(sources, has_sequence_length)) continue;
    warn(
        fmt::format("--dim {} changes nothing here: it is for models, and for the {} of bert-base "
                    "and llm-7b-decode",
                    name, sequence_length));
  }
}

bool is_convolution(const WorkloadEntry& entry) {
  return operation_of(entry.problem) == Conv::name;
}

// The end of the message about an operand that is no problem.
std::string hint_of_workload(const std::string& operand) {
  std::error_code unreachable;
  const bool is_built_in = built_in_named(operand) != nullptr;
  if (!is_built_in && !fs::exists(path_of(operand), unreachable)) return "";
  return fmt::format("; for the {} of that name, use --workload {}",
                     is_built_in ? "built-in workload" : "file", operand);
}

}  // namespace

std::vector<Option> problem_options(const std::vector<Option>& own) {
  std::vector options{workload_option, batch_option,  dimension_option,
                      training_option, family_option, forbid_option,
                      device_option,   icd_option,    database_option};
  options.insert(options.end(), own.begin(), own.end());
  return options;
}

Workload load_workloads(const Arguments& arguments, const std::vector<std::string>& sources,
                        Workload first) {
  const auto batch = arguments.integer("batch", 1);
  Workload workload = with_batch(std::move(first), batch);
  const Dimensions dimensions = parse_dimensions(arguments.all("dim"));
  for (const std::string& source : sources) {
    std::ranges::move(is_model(source) ? load_model(source, dimensions)
                                       : load_workload(source, batch, dimensions),
                      std::back_inserter(workload));
  }
  warn_of_idle_dimensions(dimensions, sources);
  if (batch && std::ranges::any_of(sources, is_model)) {
    warn("--batch does not change a model. Set its batch by name, as in --dim batch_size=8");
  } else if (batch && std::ranges::none_of(sources, is_network) &&
             std::ranges::none_of(workload, is_convolution)) {
    warn_of_idle(arguments, {"batch"},
                 "it is for built-in networks and convolutions. A product has the key batch=N");
  }
  if (!arguments.has("training")) return workload;
  Workload trained = with_backward_passes(workload);
  if (std::ranges::equal(trained, workload, {}, &WorkloadEntry::problem, &WorkloadEntry::problem))
    warn_of_idle(arguments, {"training"}, "no problem that was given has a backward pass");
  return trained;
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
      throw InputError(
          fmt::format("in '{:.100}': {}{}", text, error.what(), hint_of_workload(text)));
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
