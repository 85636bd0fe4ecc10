#include "cli/explain/reason.hpp"

#include <fmt/core.h>

#include "db/lending.hpp"
#include "db/ranking.hpp"
#include "kernels/notation.hpp"
#include "reports/wording.hpp"

namespace clsweep::cli {
namespace {

std::string reason_for_winner(const Result& result, const Store& store) {
  const Choice& choice = result.choices.front();
  for (const Problem& twin : with_each_constant(result.problem)) {
    for (const Winner& winner :
         store.winners({.target = result.target, .problem = to_string(twin)})) {
      if (winner.subject.family != choice.family || winner.subject.config != choice.config)
        continue;
      return fmt::format("It is the fastest correct config that tuning found for {}, on {} at {}.",
                         twin == result.problem ? "this problem" : to_string(twin),
                         printable(winner.origin.host), date_text(winner.origin.at));
    }
  }
  return "It won this problem before, and serves again because a faster config has since failed.";
}

// The winner that a borrowed choice was made from.
std::optional<Subject> lender_of(const Result& result, const Store& store, const Offer& offer,
                                 const Device& device) {
  const Choice& choice = result.choices.front();
  for (const Subject& won : starting_points(store, device, result.problem)) {
    if (won.family != choice.family) continue;
    if (choice.match == Match::nearest && won.target != device.target) continue;
    const Config config = offer.completed(won.config);
    if (config == choice.config || (offer.estimate && offer.space.point_of(config) &&
                                    refitted(offer, config) == choice.config))
      return won;
  }
  return std::nullopt;
}

std::string reason_for_loan(const Result& result, const Store& store, const Offer& offer,
                            const Device& device) {
  const Choice& choice = result.choices.front();
  const auto lender = lender_of(result, store, offer, device);
  std::string text = fmt::format("This problem is not tuned, so it borrows the winner of {}",
                                 lender ? lender->problem : "a similar one");
  if (lender && lender->target != device.target) text += " on " + printable(lender->target);
  if (lender && lender->family_hash != choice.family_hash)
    text += ", from another version of the kernel";
  if (lender && offer.completed(lender->config) != choice.config) text += ", adjusted to this size";
  return text + '.';
}

}  // namespace

std::string reason_for(const Result& result, const Store& store, const Families& families,
                       const Device& device) {
  const Choice& choice = result.choices.front();
  if (choice.match == Match::exact) return reason_for_winner(result, store);
  if (!choice.range.empty())
    return fmt::format("It serves this size in the tuned range {}.", choice.range);
  if (result.due && choice.inherited) {
    return "It won with another version of the kernel, and has not been timed since. To do that, "
           "run clsweep tune --due.";
  }
  if (choice.match == Match::by_default) {
    return "This problem is not tuned, and no winner of a similar one promises more. Of the "
           "defaults that may run, the cost model chose this one.";
  }
  const Answer answer = find_family(families, choice.family)->offer(result.problem, device);
  return reason_for_loan(result, store, std::get<Offer>(answer), device);
}

}  // namespace clsweep::cli
