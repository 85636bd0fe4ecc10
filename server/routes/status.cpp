// How the daemon itself is doing.
#include <fmt/core.h>

#include "db/coverage.hpp"
#include "db/jobs.hpp"
#include "os/system.hpp"
#include "server/routes/routes.hpp"

namespace clsweep::routes {
namespace {

// Prometheus's text format.
class Exposition {
 public:
  void begin(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  }

  void add(std::int64_t value,
           std::initializer_list<std::pair<std::string_view, std::string_view>> labels = {}) {
    text += name_;
    char separator = '{';
    for (const auto& [label, content] : labels) {
      // In printable text, JSON escapes just what this format does.
      text += fmt::format("{}{}={}", std::exchange(separator, ','), label,
                          to_text(json::string(printable(std::string(content)))));
    }
    text += fmt::format("{} {}\n", labels.size() > 0 ? "}" : "", value);
  }

  std::string text;

 private:
  std::string_view name_;
};

void add_stored(Exposition& out, const Store& store, const Families& families) {
  out.begin("clsweep_jobs", "gauge", "Jobs that are kept, by state.");
  for (const std::string_view state : job_state_names.all) {
    out.add(count_jobs(store, *job_state_names.find(state)), {{"state", state}});
  }
  const auto coverage = coverage_of(store, families);
  out.begin("clsweep_problems", "gauge", "Problems that are tuned, stale or missed, by target.");
  for (const auto& [target, counts] : coverage) {
    out.add(counts.tuned, {{"target", target}, {"state", "tuned"}});
    out.add(counts.stale, {{"target", target}, {"state", "stale"}});
    out.add(counts.misses, {{"target", target}, {"state", "missed"}});
  }
  out.begin("clsweep_last_tuned_timestamp_seconds", "gauge",
            "When a target's newest winner was found.");
  for (const auto& [target, counts] : coverage) {
    if (counts.last_tuned_at) out.add(*counts.last_tuned_at, {{"target", target}});
  }
}

}  // namespace

HttpResponse health(Service& service, const Input& /*input*/) {
  return json_response(json::object{{"status", "ok"},
                                    {"version", CLSWEEP_VERSION},
                                    {"writable", service.database.is_writable()}});
}

HttpResponse metrics(Service& service, const Input& /*input*/) {
  Exposition out;
  out.begin("clsweep_build_info", "gauge", "Always 1.");
  out.add(1, {{"version", CLSWEEP_VERSION}});
  out.begin("clsweep_http_responses_total", "counter", "Responses, by route and status.");
  for (const auto& [key, count] : service.traffic.responses()) {
    out.add(count, {{"route", key.first}, {"code", std::to_string(key.second)}});
  }
  out.begin("clsweep_http_refusals_total", "counter",
            "Requests that were not HTTP, or too large, and connections past the limit.");
  out.add(service.http.refusals);
  out.begin("clsweep_http_connections", "gauge", "Open connections.");
  out.add(service.http.connections);
  out.begin("clsweep_lookups_total", "counter",
            "Look-ups of one problem, by the match that served.");
  for (std::size_t i = 0; i < match_names.all.size(); ++i) {
    out.add(service.traffic.look_ups.at(i), {{"match", match_names.all.at(i)}});
  }
  service.database.read([&](const Store& store) { add_stored(out, store, service.families); });
  out.begin("process_resident_memory_bytes", "gauge", "Resident memory, without the workers'.");
  out.add(os::own_resident_bytes());
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
          .body = shared(std::move(out.text))};
}

}  // namespace clsweep::routes
