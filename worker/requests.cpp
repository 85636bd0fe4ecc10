#include "worker/requests.hpp"

#include <fmt/core.h>

namespace clsweep {

std::string to_string(const Report& report) {
  return fmt::format("{}{}{}", outcome_names[report.outcome], report.message.empty() ? "" : ": ",
                     report.message);
}

Request probe_request(Probe probe) {
  return {Action::probe, dense_case(Gemm(), std::string(probe_names[probe]), {})};
}

}  // namespace clsweep
