#include "runtime/stand_ins.hpp"

#include "device/program_cache.hpp"
#include "device/quirks.hpp"
#include "os/error.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_choices_a_form = 16;

// A winner has been checked on its own problem, and may have been on no other.
bool may_be_lent(const Choice& choice) { return choice.match != Match::exact && !choice.inherited; }

// Its programs take any offsets and leading dimensions.
Call unaligned(Call call) {
  call.buffers_aligned = false;
  return call;
}

Choice unsplit(Choice choice) {
  if (choice.config.contains("SPLIT_K")) choice.config["SPLIT_K"] = 1;
  return choice;
}

std::optional<Serving> serving_by(const Choice& choice, const Problem& problem, const Call& call,
                                  const Device& device) try {
  return first_that_accepts({choice}, problem, call, device);
} catch (const Declined&) {
  return std::nullopt;
}

double estimate_for(const Serving& serving, const Device& device) {
  const Answer answer =
      find_family(built_in_families(), serving.choice.family)->offer(serving.problem, device);
  return std::get<Offer>(answer).estimate_of(serving.choice.config);
}

// Some families take only few rows, and some compile a size in.
bool takes_any_size(const Serving& serving, const Device& device) {
  const auto key_of = [](const Launch& launch) { return launch.program.key(); };
  Sizes sizes = sizes_of(serving.problem);
  for (std::int64_t& size : sizes) size = size < 67 ? 67 : (size - 2) | 1;
  const Problem other = with_sizes(serving.problem, sizes);
  const auto there = serving_by(serving.choice, other, unaligned(dense_call(other)), device);
  return there &&
         std::ranges::equal(serving.plan.launches, there->plan.launches, {}, key_of, key_of);
}

}  // namespace

std::string StandIns::name_of(const Launch& launch) const {
  constexpr std::int64_t large_grid = 65535;  // for which PoCL compiles a kernel again
  const bool is_apart = has_quirk(device_, Quirk::compiling_holds_launches) &&
                        launch.groups * launch.group_size >= large_grid;
  return launch.program.key() + (is_apart ? " large" : "");
}

bool StandIns::is_ready(const Plan& plan) const {
  return std::ranges::all_of(plan.launches, [&](const Launch& launch) {
    const std::string name = name_of(launch);
    if (const std::lock_guard lock(mutex_); ready_.contains(name)) return true;
    std::error_code unreadable;
    return fs::exists(program_entry(cache_, device_.target, launch.program), unreadable);
  });
}

void StandIns::note_ready(const Serving& serving) {
  const std::lock_guard lock(mutex_);
  for (const Launch& launch : serving.plan.launches) ready_.insert(name_of(launch));
  std::vector<Choice>& known = known_[form_of(serving.problem)];
  if (!may_be_lent(serving.choice) ||
      std::ranges::any_of(known, std::bind_front(same_kernels, serving.choice)))
    return;
  // The first stays, since it takes any size.
  if (known.size() == max_choices_a_form) known.erase(known.begin() + 1);
  known.push_back(serving.choice);
}

std::optional<Serving> StandIns::for_call(const Problem& problem, const Call& call,
                                          const std::vector<Choice>& choices) const {
  std::vector<Choice> candidates = choices;
  if (const std::lock_guard lock(mutex_); known_.contains(form_of(problem)))
    std::ranges::copy(known_.at(form_of(problem)), std::back_inserter(candidates));
  std::multimap<double, Serving> ready;
  for (const Choice& choice : candidates) {
    for (const Call& variant : {call, unaligned(call)}) {
      auto serving = serving_by(choice, problem, variant, device_);
      if (!serving || !is_ready(serving->plan)) continue;
      const double us = estimate_for(*serving, device_);
      ready.emplace(us, std::move(*serving));
    }
  }
  if (!ready.empty()) return std::move(ready.begin()->second);

  for (const Choice& choice : choices) {
    if (!may_be_lent(choice)) continue;
    auto serving = serving_by(unsplit(choice), problem, unaligned(call), device_);
    if (serving && takes_any_size(*serving, device_)) return serving;
  }
  return std::nullopt;
}

}  // namespace clsweep
