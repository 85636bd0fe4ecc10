#pragma once

#include "db/store.hpp"
#include "kernels/family.hpp"

namespace clsweep {

// With what probes have measured on its target.
Device calibrated(const Store& store, Device device);

// What to run for a problem, best first. A family comes twice only if its default is ahead of
// a winner that it could borrow. Throws Declined
// if every family declines or has failed.
Result rank(const Store& store, const Families& families, const Device& device,
            const Problem& problem);

// The same; but where only users' own families are given and none is tuned, the first one's
// default. That has passed no check, so it is for trying and not for serving.
Result rank_or_default(const Store& store, const Families& families, const Device& device,
                       const Problem& problem);

// A stored range's part as it may run on the problem today. Nothing if it may not.
std::optional<Choice> vetted_choice(const Store& store, const Family& family, const Device& device,
                                    const Problem& problem, const Choice& part);

// In order. Their winners may be out of date.
std::vector<std::string> problems_with_winners(const Store& store, const std::string& target);

// What rank() gives for a problem in its printed form, if it has winners of its own, or is due.
std::optional<Result> tuned_result(const Store& store, const Families& families,
                                   const Device& device, const std::string& text);
// The same, only for an exact match.
std::optional<Result> exact_result(const Store& store, const Families& families,
                                   const Device& device, const std::string& text);

// One result for each problem that is tuned or due on the device's target. Ranges are not among
// them.
std::vector<Result> all_results(const Store& store, const Families& families, const Device& device);

// Winners that a sweep should try early, most alike first: those of neighbouring shapes, of older
// kernels and drivers, and of related devices. They may no longer lie in their family's space.
std::vector<Subject> starting_points(const Store& store, const Device& device,
                                     const Problem& problem);

}  // namespace clsweep
