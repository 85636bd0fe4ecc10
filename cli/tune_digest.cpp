#include "cli/tune_digest.hpp"

#include "reports/wording.hpp"

namespace clsweep::cli {
namespace {

std::string shell_word(const std::string& word) {
  constexpr std::string_view harmless = "abcdefghijklmnopqrstuvwxyz0123456789_-+=.,:/";
  if (lower_case(word).find_first_not_of(harmless) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + '\'';
}

// As they were given, for a command that is suggested.
std::string repeated(const Arguments& arguments, const std::vector<std::string>& options) {
  std::string text;
  for (const std::string& option : options) {
    for (const std::string& value : arguments.all(option))
      text += fmt::format(" --{} {}", option, shell_word(value));
  }
  return text;
}

}  // namespace

void Shortlist::add(std::vector<std::string> cells, double cost) {
  costliest_.emplace(cost, cells);
  if (costliest_.size() > most_rows) costliest_.erase(std::prev(costliest_.end()));
  add_blank(std::move(cells));
}

void Shortlist::add_blank(std::vector<std::string> cells) {
  if (++rows_ <= most_rows) table_.add(std::move(cells));
}

std::string Shortlist::text(std::string_view noun) const {
  if (rows_ <= most_rows) return rows_ == 0 ? "" : fitted(table_);
  if (costliest_.empty()) return "";
  Table table = table_.without_rows();
  for (const auto& [cost, cells] : costliest_) table.add(cells);
  return fitted(table) +
         fitted(fmt::format(
             "These are the costliest. {} not shown; clsweep best lists all that are tuned.\n",
             counted(static_cast<std::int64_t>(rows_ - costliest_.size()),
                     "more " + std::string(noun))));
}

void TuneDigest::add(const TunedProblem& tuned, const std::string& device,
                     std::optional<double> time_us, const std::optional<Gain>& gain) {
  Tally& tally = tallies_[device];
  ++tally.problems;
  tally.tried += tuned.evaluated;
  tally.failed += tuned.failed;
  const double cost = static_cast<double>(tuned.entry.count) * time_us.value_or(0);
  if (cost > greatest_cost_) {
    greatest_cost_ = cost;
    costliest_ = to_string(tuned.entry.range());
  }
  if (!gain || !time_us) return;
  ++tally.raced;
  tally.faster += !gain->is_within_noise() && gain->speed_up > 1 ? 1 : 0;
  tally.tuned_us += cost;
  tally.default_us += cost * (gain->is_within_noise() ? 1 : gain->speed_up);
}

std::string TuneDigest::gains() const {
  std::string text;
  for (const auto& [device, tally] : tallies_) {
    text += fmt::format("Tried {} on {}{}.", counted(tally.tried, "config"), device,
                        tally.failed > 0 ? fmt::format(", of which {} failed", tally.failed) : "");
    if (tally.faster > 0) {
      text += fmt::format(
          " {} became faster, and the total time{} fell from {} ms to {} ms: {:.2f} times as fast.",
          counted(tally.faster, "problem"),
          tally.raced < tally.problems ? fmt::format(" of the {} that raced a default", tally.raced)
                                       : "",
          figure(tally.default_us / 1e3), figure(tally.tuned_us / 1e3),
          tally.default_us / tally.tuned_us);
    } else if (tally.raced > 0) {
      text += " None beat the default by more than the noise.";
    }
    text += '\n';
  }
  return fitted(text);
}

std::string TuneDigest::next_steps(const Arguments& arguments, std::size_t problems,
                                   std::size_t untuned) const {
  std::string text;
  if (untuned > 0) {
    text = fitted(fmt::format(
        "{} of {} problems have no tuned config yet. To go on, run the same command again, or "
        "raise --budget. For long launches on a GPU, raise --max-launch.\n",
        untuned, problems));
  }
  if (untuned == problems) return text;
  text += fitted(arguments.has("db")
                     ? "Applications use these results if CLSWEEP_DB names this database.\n"
                     : "Applications that use libclsweep find these results by themselves.\n");
  return text + fmt::format(
                    "To see what runs, and how close it is to the device's limits:\n"
                    "  clsweep explain {}{}\n",
                    shell_word(costliest_), repeated(arguments, {"device", "icd", "family", "db"}));
}

}  // namespace clsweep::cli
