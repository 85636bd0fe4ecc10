// The lists of problems that the dashboard adds up. The database keeps no workloads, so beside the
// built-in ones there are three that follow from what it holds: latest, due and missed.
#pragma once

#include "reports/dashboard/status.hpp"
#include "workloads/workloads.hpp"

namespace clsweep::dashboard {

struct List {
  std::string name;
  std::string title;
  std::string description;
  Workload entries;
  bool built_in = false;
};

// Throws an InputError for an unknown name. Only a built-in workload takes the last two.
List list_named(const Source& source, const std::string& name, std::optional<std::int64_t> batch,
                bool training);

// Without the empty ones.
std::vector<List> all_lists(const Source& source);

// Each counts once. Those of a later release are left out.
Workload entries_of(const std::vector<std::string>& problems);

}  // namespace clsweep::dashboard
