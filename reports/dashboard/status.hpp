// How far a problem is tuned on a device, and what that has gained.
#pragma once

#include "db/store.hpp"
#include "kernels/family.hpp"
#include "kernels/notation.hpp"
#include "wire/json.hpp"

namespace clsweep::dashboard {

// One device's stored results. Use it within one transaction.
struct Source {
  static Source of(const Store& store, const Families& families, const Device& device);

  const Store& store;
  const Families& families;
  Device device;  // with its probes, on which its defaults depend
};

enum class State : std::uint8_t { tuned, due, untuned };
inline constexpr Names<State, 3> state_names{{"tuned", "due", "untuned"}};

struct Status {
  WorkloadEntry entry;
  State state = State::untuned;
  std::optional<Choice> choice;  // unless it is untuned, or a range
  // Both are measured, never estimated.
  std::optional<double> tuned_us;
  std::optional<double> default_us;
};

Status status_of(const Source& source, const WorkloadEntry& entry);
json::object to_json(const Status& status);

// What runs where nothing is tuned, with its time if a sweep has tried it.
std::optional<Choice> default_choice(const Source& source, const Problem& problem);

template <typename Value>
json::value or_null(const std::optional<Value>& value) {
  return value ? json::value(*value) : nullptr;
}

}  // namespace clsweep::dashboard
