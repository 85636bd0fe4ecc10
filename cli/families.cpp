#include "cli/options/families.hpp"

#include "checking/random_cases.hpp"
#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/output.hpp"
#include "db/proofs.hpp"

namespace clsweep::cli {
namespace {

// Nothing if it takes some problem on this device.
std::optional<std::string> objection_to(const Device& device, const Family& family) {
  if (!family.built_in()) {
    // A user's kernel takes few random calls, but asks of the device before it asks of the problem.
    const Answer answer = family.offer(find_operation(operation_served_by(family)).value(), device);
    const auto* declined = std::get_if<Declined>(&answer);
    if (declined == nullptr || !contains(declined->what(), "the device")) return std::nullopt;
    return declined->what();
  }
  constexpr std::int64_t max_size = 300;
  const auto drawn = conformance_case(family, device, 1, max_size);
  const auto* declined = std::get_if<Declined>(&drawn);
  return declined != nullptr ? std::optional<std::string>(declined->what()) : std::nullopt;
}

// By family, the problems on which it has the fastest winner.
std::map<std::string, std::int64_t> wins_on(const Store& store, const Device& device) {
  std::map<std::string, std::int64_t> wins;
  std::string problem;
  for (const Winner& winner : store.winners({.target = device.target})) {
    if (winner.subject.problem != problem) ++wins[winner.subject.family];
    problem = winner.subject.problem;
  }
  return wins;
}

int run_families(const Arguments& arguments) {
  const Store store = Store::for_reading(database_path(arguments));
  Table table({"device", "family", "operation", ">wins", "on this device"});
  json::array data;
  for (const Device& device : local_or_stored_devices(arguments, store)) {
    auto wins = wins_on(store, device);
    for (const auto& family : allowed_families(arguments)) {
      const auto objection = objection_to(device, *family);
      const bool untuned = !objection && is_trusted(store, device, *family);
      const std::string operation(operation_served_by(*family));
      table.add({device.id, family->name(), operation, std::to_string(wins[family->name()]),
                 objection ? "declines: " + *objection
                 : untuned ? "runs"
                           : "runs once it is tuned"});
      data.emplace_back(json::object{{"device", device.id},
                                     {"family", family->name()},
                                     {"operation", operation},
                                     {"built_in", family->built_in()},
                                     {"declined", objection ? json::value(*objection) : nullptr},
                                     {"serves_untuned", untuned},
                                     {"wins", wins[family->name()]}});
    }
  }
  print(arguments, data, fitted(table));
  return 0;
}

}  // namespace

Command families_command() {
  return {"families",
          "",
          "List the kernel families, and say which of them a device can run.",
          "--device all",
          {device_option, icd_option, family_option, database_option},
          run_families};
}

}  // namespace clsweep::cli
