#pragma once

#include "db/store.hpp"
#include "kernels/family.hpp"

namespace clsweep {

// What a plan knows of one problem and of all smaller ones of its form. It is taken once, so that
// the choice for a size never changes.
struct Lineup {
  Device device;  // with its probes
  Problem largest;
  std::vector<Choice> choices;            // for that
  std::vector<Stretch> stretches;         // the winners of smaller problems, and then tuned ranges
  std::set<std::string> trusted;          // families whose configs the model may choose
  PreparedAs copy = PreparedAs::nothing;  // choices that want this one come first

  // Best first. The last is the last resort of `choices`.
  [[nodiscard]] std::vector<Choice> choices_for(const Problem& problem) const;
  [[nodiscard]] bool chooses_as(const Lineup& other) const;
};

// With built-in families only. Its copy is the one that the first choice wants.
Lineup lineup_for(const Store& store, const Families& families, const Device& device,
                  const Problem& largest, std::vector<Choice> choices);

// Those that may be defaults on the device's target, and of which no config has failed there.
// With no type, they may be defaults in every type.
std::set<std::string> spotless_families(const Store& store, const Families& families,
                                        const Device& device, std::optional<Type> type = {});

// Of tuned problems with the form of `largest`, those that a plan for it is likely to be called on.
std::vector<Problem> likely_calls(const Problem& largest, std::vector<Problem> tuned);

}  // namespace clsweep
