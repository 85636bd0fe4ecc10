// What the tuner and a worker say to each other: one JSON object a line. For each request the
// worker announces stages, by which the tuner knows how long to wait and whom to blame, and then
// reports.
#pragma once

#include "wire/json.hpp"
#include "worker/requests.hpp"

namespace clsweep {

// Names the one driver that a worker serves. The loaders' own variables cannot, since on Windows
// OCL_ICD_FILENAMES is a list of further drivers, which oneAPI sets for every program.
inline constexpr const char* worker_driver_variable = "CLSWEEP_WORKER_DRIVER";

enum class Stage : std::uint8_t { preparing, building, running };
inline constexpr Names<Stage, 3> stage_names{{"preparing", "building", "running"}};

json::object to_json(const Request& request);
json::object to_json(const Report& report);
Request request_from(const json::value& value);
Report report_from(const json::value& value);

}  // namespace clsweep
