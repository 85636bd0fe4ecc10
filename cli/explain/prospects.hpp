// What each family can do for one problem on one device.
#pragma once

#include "db/store.hpp"
#include "kernels/family.hpp"

namespace clsweep::cli {

struct Prospect {
  std::string family;
  std::optional<std::string> declined;
  std::optional<Choice> choice;         // what it would run, if it may
  std::optional<std::string> withheld;  // why it may not, though it takes the problem
  std::optional<double> estimate_us;    // of that choice, by the cost model
  std::optional<double> fastest_us;     // of its trials on this problem
  std::int64_t tried = 0;
  std::int64_t failed = 0;
};

// For the families of the problem's operation: first those that would serve, in the order of
// `choices`, and last those that decline.
std::vector<Prospect> prospects_for(const Problem& problem, const std::vector<Choice>& choices,
                                    const Store& store, const Families& families,
                                    const Device& device);

}  // namespace clsweep::cli
