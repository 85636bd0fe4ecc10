#include "cli/shared.hpp"

#include <fmt/format.h>

namespace clsweep::cli {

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
      workload.push_back(parse_entry(text));
    } catch (const InputError& error) {
      throw InputError(fmt::format("in '{:.100}': {}", text, error.what()));
    }
  }
  for (const std::string& source : arguments.all("workload")) {
    std::ranges::move(load_workload(source), std::back_inserter(workload));
  }
  return workload;
}

Workload required_problems(const Arguments& arguments) {
  Workload workload = given_problems(arguments);
  if (workload.empty()) throw InputError("name a problem, such as 'gemm m=512 n=512 k=512', or a --workload");
  return workload;
}

fs::path database_path(const Arguments& arguments) {
  return arguments.text("db").value_or(default_database().string());
}

Families chosen_families(const Arguments& arguments) {
  Families families = built_in_families();
  std::vector<std::string> names(families.size());
  std::ranges::transform(families, names.begin(), &Family::name);
  const auto wanted = arguments.all("only");
  for (const std::string& name : wanted) {
    if (find_family(families, name) != nullptr) continue;
    throw InputError(fmt::format("--only '{}' must be one of {}", name, fmt::join(names, ", ")));
  }
  std::erase_if(families, [&](const auto& family) {
    return !wanted.empty() && std::ranges::count(wanted, family->name()) == 0;
  });
  return families;
}

std::optional<int> jobs(const Arguments& arguments) {
  constexpr int max_jobs = 256;
  return arguments.integer("jobs", 1, max_jobs);
}

Installation discover_and_warn() {
  Installation installation = discover();
  if (os::interrupted()) throw std::runtime_error("interrupted");
  for (const std::string& message : installation.broken_drivers) warn(message);
  return installation;
}

std::vector<LocalDevice> chosen_devices(const Arguments& arguments, const Workload& workload) {
  auto chosen = discover_and_warn().select(arguments.text("device").value_or(""));
  for (const LocalDevice& local : chosen) {
    for (const WorkloadEntry& entry : workload) require_fit(entry.problem, local.device);
  }
  return chosen;
}

void warn(const std::string& message) { fmt::print(stderr, "clsweep: {}\n", message); }

void print(const Arguments& arguments, const json::value& data, const std::string& text) {
  fmt::print("{}", arguments.has("json") ? to_text(data) + '\n' : text);
}

}  // namespace clsweep::cli
