#include "cli/options/families.hpp"

#include <fmt/format.h>

#include "cli/output.hpp"
#include "kernels/fingerprint.hpp"
#include "os/paths.hpp"
#include "os/spelling.hpp"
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
    std::vector<std::string_view> short_names(names.begin(), names.end());
    for (const std::string_view family : names)
      short_names.push_back(family.substr(0, family.find('-')));
    throw InputError(fmt::format("--{} '{}' must be one of {}{}", option, name,
                                 fmt::join(names, ", "),
                                 did_you_mean(name, short_names, "; see clsweep families")));
  }
  std::erase_if(families, [&](const auto& family) {
    return !given.empty() && keep_named != std::ranges::any_of(given, [&](const auto& name) {
                               return goes_by(family->name(), name);
                             });
  });
  if (families.empty()) throw InputError(fmt::format("--{} leaves no family", option));
  return families;
}

bool takes_any(const Family& family, const Workload& workload, const Device& device) {
  return std::ranges::any_of(with_ranges_sampled(workload), [&](const WorkloadEntry& entry) {
    return std::holds_alternative<Offer>(family.offer(entry.problem, device));
  });
}

}  // namespace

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

void warn_of_idle_forbid(const Arguments& arguments, const Workload& workload,
                         const std::vector<Device>& devices) {
  if (workload.empty() || arguments.has("due")) return;
  allowed_families(arguments);  // Refuses a name that no family has.
  for (const std::string& name : arguments.all("forbid")) {
    const auto takes_one = [&](const auto& family) {
      return goes_by(family->name(), name) &&
             std::ranges::any_of(devices, [&](const Device& device) {
               return takes_any(*family, workload, device);
             });
    };
    if (std::ranges::none_of(with_built_in(own_families(arguments)), takes_one))
      warn(fmt::format("--forbid changes nothing here: {} takes none of these problems", name));
  }
}

std::string_view operation_served_by(const Family& family) {
  const auto served = std::ranges::find_if(all_operations, [&](const Problem& example) {
    const Answer answer = family.offer(example, sample_devices().front());
    const auto* declined = std::get_if<Declined>(&answer);
    return declined == nullptr || !contains(declined->what(), "another operation");
  });
  return served == all_operations.end() ? "" : operation_of(*served);
}

}  // namespace clsweep::cli
