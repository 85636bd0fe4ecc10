#include "cli/explain/prospects.hpp"

#include <fmt/core.h>

#include "cli/options/families.hpp"
#include "db/verdicts.hpp"
#include "kernels/notation.hpp"

namespace clsweep::cli {
namespace {

std::string why_withheld(const Store& store, const FamilyOffer& entry, const Device& device,
                         const Problem& problem) {
  const auto verdicts = verdicts_against(store, entry, device, problem, entry.offer.default_config);
  if (verdicts.empty()) return "it runs only once it is tuned";
  return fmt::format("its default has failed on {} ({})", verdicts.front().subject.problem,
                     outcome_names[verdicts.front().outcome]);
}

Prospect prospect_of(const Family& family, const Problem& problem,
                     const std::vector<Choice>& choices, const Store& store, const Device& device) {
  Answer answer = family.offer(problem, device);
  if (const auto* declined = std::get_if<Declined>(&answer))
    return {.family = family.name(), .declined = declined->what()};
  const FamilyOffer entry{&family, std::get<Offer>(std::move(answer))};
  const auto choice = std::ranges::find(choices, family.name(), &Choice::family);
  if (choice == choices.end())
    return {.family = family.name(), .withheld = why_withheld(store, entry, device, problem)};
  const double estimate = entry.offer.estimate_of(choice->config);
  return {.family = family.name(),
          .choice = *choice,
          .estimate_us = estimate == unknown_us ? std::nullopt : std::optional(estimate)};
}

}  // namespace

std::vector<Prospect> prospects_for(const Problem& problem, const std::vector<Choice>& choices,
                                    const Store& store, const Families& families,
                                    const Device& device) {
  std::vector<Prospect> prospects;
  for (const auto& family : families) {
    if (operation_served_by(*family) == operation_of(problem))
      prospects.push_back(prospect_of(*family, problem, choices, store, device));
  }
  store.each_trial(
      {.target = device.target, .problem = to_string(problem)}, [&](const Trial& trial) {
        const auto prospect = std::ranges::find(prospects, trial.subject.family, &Prospect::family);
        if (prospect == prospects.end() ||
            trial.subject.family_hash != find_family(families, prospect->family)->hash())
          return;
        ++prospect->tried;
        prospect->failed += is_failure(trial.outcome) ? 1 : 0;
        if (trial.outcome == Outcome::ok && trial.timing)
          prospect->fastest_us =
              std::min(prospect->fastest_us.value_or(unknown_us), trial.timing->time_us);
      });
  // A winner's time comes from races, which are surer than its trial.
  for (Prospect& prospect : prospects) {
    if (prospect.choice && prospect.choice->timing)
      prospect.fastest_us = prospect.choice->timing->time_us;
  }
  std::ranges::stable_sort(prospects, {}, [&](const Prospect& prospect) {
    return std::pair(std::ranges::find(choices, prospect.family, &Choice::family),
                     prospect.declined.has_value());
  });
  return prospects;
}

}  // namespace clsweep::cli
