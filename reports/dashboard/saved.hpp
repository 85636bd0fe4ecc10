#pragma once

#include "db/store.hpp"
#include "kernels/family.hpp"
#include "reports/document.hpp"
#include "workloads/workloads.hpp"

namespace clsweep::dashboard {

// As HTML, the dashboard's pages in one file; as JSON, their data; else each workload's totals.
// No targets mean all. `given` becomes the first workload, unless it is empty.
Document saved_document(const Store& store, const Families& families, std::vector<Device> targets,
                        const Workload& given, const std::string& title);

}  // namespace clsweep::dashboard
