// What the dashboard's pages show, as JSON. The daemon serves each as a route, and a saved file
// holds them all. server/openapi.json describes their fields.
#pragma once

#include "reports/dashboard/lists.hpp"

namespace clsweep::dashboard {

// One entry for each target among `devices`. `local` holds those of this machine.
json::array targets_view(const Store& store, const Families& families,
                         const std::vector<Device>& devices, const std::vector<Device>& local);

// The totals of each list, and the tuned ranges.
json::object device_view(const Source& source, const std::vector<List>& lists);
// The totals of one list, and its problems.
json::object workload_view(const Source& source, const List& list);
// A page of the problems with winners that contain every word of `search`.
json::object results_view(const Source& source, const std::string& search, const std::string& after,
                          std::int64_t limit);

// Of a single problem, or of a range.
json::object problem_view(const Source& source, const Range& range);

}  // namespace clsweep::dashboard
