#include "cli/tune_output.hpp"

namespace clsweep::cli {
namespace {

Table problems_heading() {
  Table table({"device", "problem", ">default GFLOP/s", ">tuned GFLOP/s", ">speed-up", ">spread",
               "family", ">tried", ">failed"});
  table.may_drop({"failed", "tried", "spread"});
  return table;
}

Table ranges_heading() {
  Table table({"device", "range", "sizes tuned", ">parts", ">programs", ">tried", ">failed"});
  table.may_drop({"failed", "tried"});
  return table;
}

}  // namespace

TuneOutcomes::TuneOutcomes(const Arguments& arguments)
    : arguments_(arguments),
      for_terminal_(prints_to_terminal() && !arguments.has("json")),
      table_(problems_heading()),
      ranges_(ranges_heading()) {}

void TuneOutcomes::add(const TunedProblem& tuned, const Result& result) {
  const auto time = time_of(result);
  const auto gain = tuned.gain_of(result.choices.front());
  const auto default_us = gain && time ? std::optional(*time * gain->speed_up) : std::nullopt;
  ++problems_;
  untuned_ += result.is_tuned() ? 0 : 1;
  if (arguments_.has("json")) return add_record(to_json(result), tuned, gain, default_us);
  if (result.least) return add_range(tuned, result);
  std::vector<std::string> row{result.device,
                               to_string(tuned.entry),
                               gflops_text(result.problem, default_us),
                               gflops_text(result.problem, time),
                               !gain                     ? "-"
                               : gain->is_within_noise() ? "no gain"
                                                         : fmt::format("{:.2f}x", gain->speed_up),
                               gain ? fmt::format("{:.0f}%", 100 * gain->spread) : "-",
                               result.choices.front().family,
                               std::to_string(tuned.evaluated),
                               std::to_string(tuned.failed)};
  if (for_terminal_) {
    digest_.add(tuned, result.device, time, gain);
    if (!time) return short_table_.add_blank(std::move(row));
    return short_table_.add(std::move(row), *time * static_cast<double>(tuned.entry.count));
  }
  table_.add(std::move(row));
  auto& [before, after] = totals_[result.device];
  before.add(tuned.entry.count, default_us);
  after.add(tuned.entry.count, time);
}

void TuneOutcomes::add_folded(const TunedProblem& tuned) {
  if (!tuned.result) return;
  if (!arguments_.has("json")) return add_range(tuned, *tuned.result);
  // The list has a record for each problem that was given, and those name their range.
  warn("some problems were tuned as " + to_string(tuned.entry.range()));
}

void TuneOutcomes::add_range(const TunedProblem& tuned, const Result& result) {
  std::vector<std::string> row{result.device,
                               to_string(tuned.entry),
                               result.is_tuned() ? "all" : "not all",
                               std::to_string(result.parts.size()),
                               std::to_string(result.programs),
                               std::to_string(tuned.evaluated),
                               std::to_string(tuned.failed)};
  if (!for_terminal_) return ranges_.add(std::move(row));
  digest_.add(tuned, result.device, std::nullopt, std::nullopt);
  short_ranges_.add(std::move(row), flops(result.problem) * static_cast<double>(tuned.entry.count));
}

void TuneOutcomes::add_unreached(const WorkloadEntry& entry, const Device& device) {
  ++problems_;
  ++untuned_;
  if (for_terminal_)
    short_table_.add_blank({device.id, to_string(entry), "-", "-", "-", "-", "-", "0", "0"});
  if (!arguments_.has("json")) return;
  json::object record{
      {"device", device.id}, {"target", device.target}, {"problem", to_string(entry.range())}};
  for (const char* field : {"family", "config", "match", "time_us", "gflops"})
    record[field] = nullptr;
  add_record(std::move(record), {.entry = entry}, std::nullopt, std::nullopt);
}

void TuneOutcomes::add_record(json::object record, const TunedProblem& tuned,
                              const std::optional<Gain>& gain, std::optional<double> default_us) {
  record["count"] = tuned.entry.count;
  record["evaluated"] = tuned.evaluated;
  record["failed"] = tuned.failed;
  record["default_time_us"] = default_us ? json::value(*default_us) : nullptr;
  record["speed_up_spread"] = gain ? json::value(gain->spread) : nullptr;
  record["checking_seconds"] = tuned.checking_seconds;
  records_ += (records_.empty() ? "" : ",") + to_text(record);
}

void TuneOutcomes::print_tables() const {
  if (!table_.empty() || ranges_.empty()) fmt::print("{}", table_.text());
  if (!ranges_.empty()) fmt::print("{}", ranges_.text());
  for (const auto& [device, total] : totals_)
    fmt::print("Weighted total on {}: {} by default, {} tuned\n", device, total.first.text(),
               total.second.text());
}

void TuneOutcomes::print_digest() const {
  for (const std::string& part : {short_table_.text("problem"), short_ranges_.text("range")}) {
    if (!part.empty()) fmt::print("\n{}", part);
  }
  fmt::print("\n{}{}", digest_.gains(), digest_.next_steps(arguments_, problems_, untuned_));
}

bool TuneOutcomes::print_all() const {
  if (for_terminal_) {
    print_digest();
    return untuned_ < problems_;
  }
  if (arguments_.has("json")) {
    fmt::print("[{}]\n", records_);
  } else {
    print_tables();
  }
  if (untuned_ > 0) {
    warn(
        fmt::format("{} of {} problems have no tuned config yet. Run it again or raise --budget; "
                    "for long launches on a GPU, raise --max-launch",
                    untuned_, problems_));
  }
  return untuned_ < problems_;
}

}  // namespace clsweep::cli
