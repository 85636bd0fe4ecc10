#include <fmt/format.h>

#include "cli/explain/limits.hpp"
#include "cli/explain/prospects.hpp"
#include "cli/explain/reason.hpp"
#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/problems.hpp"
#include "cli/output.hpp"
#include "db/ranking.hpp"
#include "reports/listings.hpp"
#include "reports/wording.hpp"

namespace clsweep::cli {
namespace {

struct Explanation {
  Result result;  // with no choice if nothing can run
  std::string reason;
  std::vector<Prospect> prospects;
  std::vector<Limit> limits;
  bool is_probed = false;

  [[nodiscard]] bool runs() const { return !result.choices.empty(); }
  [[nodiscard]] std::optional<double> share_of_limit() const {
    const auto time = runs() ? time_of(result) : std::nullopt;
    return time ? std::optional(limits.front().least_us / *time) : std::nullopt;
  }
};

Explanation explained(const Problem& problem, const Store& store, const Families& families,
                      const Device& device) {
  Explanation explanation{.result = {device.id, device.target, problem},
                          .limits = limits_on(device, problem),
                          .is_probed = device.probed != Probed()};
  try {
    explanation.result = rank(store, families, device, problem);
    explanation.reason = reason_for(explanation.result, store, families, device);
  } catch (const Declined& declined) {
    explanation.reason = declined.what();
  }
  explanation.prospects =
      prospects_for(problem, explanation.result.choices, store, families, device);
  return explanation;
}

json::value or_null(const auto& value) { return value ? json::value(*value) : json::value(); }

json::object explanation_record(const Explanation& explanation) {
  const Result& result = explanation.result;
  json::object record =
      explanation.runs() ? to_json(result) : json::object{{"device", result.device},
                                                          {"target", result.target},
                                                          {"problem", to_string(result.problem)},
                                                          {"family", nullptr},
                                                          {"config", nullptr},
                                                          {"match", nullptr}};
  record["reason"] = explanation.reason;
  json::array families;
  for (const Prospect& prospect : explanation.prospects) {
    const auto& choice = prospect.choice;
    families.emplace_back(
        json::object{{"family", prospect.family},
                     {"declined", or_null(prospect.declined)},
                     {"withheld", or_null(prospect.withheld)},
                     {"match", choice ? json::value(match_names[choice->match]) : json::value()},
                     {"config", choice ? json::value(to_json(choice->config)) : json::value()},
                     {"estimate_us", or_null(prospect.estimate_us)},
                     {"time_us", or_null(prospect.fastest_us)},
                     {"evaluated", prospect.tried},
                     {"failed", prospect.failed}});
  }
  record["families"] = std::move(families);
  json::object limits{{"bound", explanation.limits.front().name},
                      {"share", or_null(explanation.share_of_limit())},
                      {"probed", explanation.is_probed}};
  for (const Limit& limit : explanation.limits) limits[limit.name + "_us"] = limit.least_us;
  record["limits"] = std::move(limits);
  return record;
}

std::string choice_text(const Explanation& explanation) {
  if (!explanation.runs()) return fmt::format("Nothing can run: {}.\n", explanation.reason);
  const Choice& choice = explanation.result.choices.front();
  return fmt::format("Runs the family {} (match: {}), with\n  {}\n{}\n", choice.family,
                     match_names[choice.match], to_string(choice.config), explanation.reason);
}

std::string offer_text(const Prospect& prospect) {
  if (prospect.withheld) return "nothing: " + *prospect.withheld;
  constexpr Names<Match, 4> offers{
      {"its winner", "a similar size's winner", "a related winner", "its default"}};
  return std::string(offers[prospect.choice->match]);
}

Table offers_table(const Explanation& explanation) {
  const auto microseconds = [](std::optional<double> us) { return us ? figure(*us) : "-"; };
  Table table({"family", ">estimated us", ">measured us", ">tried", ">failed", "offers"});
  for (const Prospect& prospect : explanation.prospects) {
    if (prospect.declined) continue;
    table.add({prospect.family, microseconds(prospect.estimate_us),
               microseconds(prospect.fastest_us), std::to_string(prospect.tried),
               std::to_string(prospect.failed), offer_text(prospect)});
  }
  return table;
}

// Families that give one reason share a row.
Table declines_table(const Explanation& explanation) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Prospect& prospect : explanation.prospects) {
    if (prospect.declined) by_reason[*prospect.declined].push_back(prospect.family);
  }
  Table table({"declined by", "reason"});
  for (const auto& [reason, families] : by_reason)
    table.add({fmt::format("{}", fmt::join(families, ", ")), reason});
  return table;
}

Table limits_table(const Explanation& explanation) {
  Table table({"limit", ">least us", "for"});
  for (const Limit& limit : explanation.limits)
    table.add({limit.name, figure(limit.least_us), limit.basis});
  return table;
}

std::string distance_text(const Explanation& explanation) {
  const std::string& bound = explanation.limits.front().name;
  std::string text;
  if (const auto share = explanation.share_of_limit()) {
    const auto time = time_of(explanation.result);
    text =
        fmt::format("At {} us, or {} GFLOP/s, it reaches {:.0f}% of the {} limit.", figure(*time),
                    gflops_text(explanation.result.problem, time), 100 * *share, bound);
    if (*share > 1) {
      text +=
          " A family can pass it by saving arithmetic, as Winograd does. A limit may also be too "
          "low, if it was guessed, or probed on a busy machine.";
    }
  } else {
    text = fmt::format(
        "The {} limit is the tightest. To see how close a config gets, tune this problem.", bound);
  }
  return text + (explanation.is_probed
                     ? " The limits are estimates, from the device's description and from probes.\n"
                     : " The limits are guessed from the device's description, until a sweep "
                       "with a budget above 20 s probes it.\n");
}

std::string explanation_text(const Explanation& explanation, const Device& device) {
  std::string text = fitted(fmt::format("Problem: {}\nDevice: {} ({})\n\n{}\n",
                                        to_string(explanation.result.problem), device.id,
                                        printable(device.name), choice_text(explanation)));
  for (const Table& table :
       {offers_table(explanation), declines_table(explanation), limits_table(explanation)}) {
    if (!table.empty()) text += fitted(table) + '\n';
  }
  return text + fitted(distance_text(explanation));
}

int run_explain(const Arguments& arguments) {
  const Workload workload = without_repeats(required_problems(arguments));
  const Store store = Store::for_reading(database_path(arguments));
  const Families families = chosen_families(arguments);
  const auto devices = local_or_stored_devices(arguments, store);
  check_problems(arguments, workload, devices);
  json::array data;
  std::string text;
  bool all_run = true;
  for (const Device& device : devices) {
    const Device measured = calibrated(store, device);
    for (const WorkloadEntry& entry : workload) {
      const Explanation explanation = explained(entry.problem, store, families, measured);
      all_run = all_run && explanation.runs();
      data.emplace_back(explanation_record(explanation));
      if (!text.empty()) text += '\n';
      if (entry.least) {
        text +=
            fitted(fmt::format("This is the largest size of {}. clsweep best lists its parts.\n",
                               to_string(entry.range())));
      }
      text += explanation_text(explanation, device);
    }
  }
  print(arguments, data, text);
  return all_run ? 0 : 1;
}

}  // namespace

Command explain_command() {
  return {"explain",
          "PROBLEM...",
          "Say which config would run and why, and how close it is to the device's limits.",
          "'gemm m=512 n=3072 k=768'",
          problem_options({only_option}),
          run_explain};
}

}  // namespace clsweep::cli
