// What ranking.hpp does for a problem, for a range.
#pragma once

#include "db/store.hpp"
#include "kernels/family.hpp"

namespace clsweep {

// The parts of tuned ranges that hold the problem, in the order in which they serve. They are as
// stored, and not vetted. Use it within a transaction.
std::vector<Choice> range_parts_for(const Store& store, const Families& families,
                                    const std::string& target, const Problem& problem);

// The same for all that lie within a range, cut to fit it, and without those that may not run.
std::vector<Stretch> tuned_parts_within(const Store& store, const Families& families,
                                        const Device& device, const Range& range);

// One result for each range that is tuned or due on the device's target, in the order in which
// those of one form serve.
std::vector<Result> tuned_ranges(const Store& store, const Families& families,
                                 const Device& device);

// With its parts. Where no tuned range holds it all, those come from a sample of its sizes. A
// single problem gets what rank() gives.
Result rank(const Store& store, const Families& families, const Device& device, const Range& range);

// Whether it has winners of today's kernels, or a tuned range serves all of it.
bool is_tuned(const Store& store, const Families& families, const Device& device,
              const Range& range);

}  // namespace clsweep
