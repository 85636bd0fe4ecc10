#include "cli/shared.hpp"

#include <fmt/format.h>

#include "os/paths.hpp"
#include "tuner/own/family_file.hpp"

namespace clsweep::cli {
namespace {

// Removes the families that an option names, or those that it does not.
Families filtered(Families families, const Arguments& arguments, const std::string& option,
                  bool keep_named) {
  const auto given = arguments.all(option);
  const Families all = with_built_in(own_families(arguments));
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Family::name);
  for (const std::string& name : given) {
    if (std::ranges::any_of(names, [&](const auto& family) { return goes_by(family, name); }))
      continue;
    throw InputError(
        fmt::format("--{} '{}' must be one of {}", option, name, fmt::join(names, ", ")));
  }
  std::erase_if(families, [&](const auto& family) {
    return !given.empty() && keep_named != std::ranges::any_of(given, [&](const auto& name) {
                               return goes_by(family->name(), name);
                             });
  });
  if (families.empty()) throw InputError(fmt::format("--{} leaves no family", option));
  return families;
}

}  // namespace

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

fs::path database_path(const Arguments& arguments) {
  return arguments.has("db") ? path_of(*arguments.text("db")) : default_database();
}

const Families& own_families(const Arguments& arguments) {
  // A process runs one command.
  static const Families loaded = [&] {
    Families families;
    for (const std::string& path : arguments.all("family")) {
      auto family = own::load_family(path_of(path));
      if (find_family(families, family->name()) != nullptr)
        throw InputError(fmt::format("{}: 'name' is that of another --family", path));
      families.push_back(std::move(family));
    }
    return families;
  }();
  return loaded;
}

Families allowed_families(const Arguments& arguments) {
  return filtered(with_built_in(own_families(arguments)), arguments, "forbid", false);
}

Families chosen_families(const Arguments& arguments) {
  return filtered(allowed_families(arguments), arguments, "only", true);
}

std::optional<int> jobs(const Arguments& arguments) {
  constexpr int max_jobs = 256;
  return arguments.integer("jobs", 1, max_jobs);
}

std::vector<Driver> added_drivers(const Arguments& arguments) try {
  std::vector<Driver> drivers;
  for (const std::string& text : arguments.all("icd"))
    std::ranges::move(parse_added_drivers(text), std::back_inserter(drivers));
  return drivers;
} catch (const InputError& error) {
  throw InputError(fmt::format("--icd: {}", error.what()));
}

Installation discover_and_warn(const Arguments& arguments) {
  const Families& own = own_families(arguments);
  Installation installation = discover(added_drivers(arguments));
  installation.offer(own);
  if (os::interrupted()) throw std::runtime_error("interrupted");
  for (const std::string& message : installation.broken_drivers) warn(message);
  return installation;
}

std::vector<LocalDevice> chosen_devices(const Arguments& arguments, const Workload& workload) {
  auto chosen = discover_and_warn(arguments).select(arguments.text("device").value_or(""));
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
