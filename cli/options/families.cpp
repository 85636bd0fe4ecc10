#include "cli/options/families.hpp"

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

}  // namespace clsweep::cli
