// One function a route. server/api.cpp lists them, and server/openapi.json describes them. They
// throw an HttpError, or an InputError for status 400.
#pragma once

#include "server/service.hpp"

namespace clsweep::routes {

struct Input {
  std::string url;
  std::string path;
  std::string id;  // what stands for {id} in the path
  std::map<std::string, std::string> query;
  std::string_view body;

  // An empty parameter counts as absent.
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] std::string required(const std::string& name) const;
  // From 1 to `most`.
  [[nodiscard]] std::optional<std::int64_t> count(const std::string& name, std::int64_t most) const;
  // The parameter `limit`, from 1 to `most`.
  [[nodiscard]] std::int64_t limit(std::int64_t usual, std::int64_t most) const;
};

HttpResponse json_response(const json::value& value, unsigned status = 200);

// A time such as "90s", or a number of seconds, of at most a day.
double seconds_in(const JsonFields& fields, std::string_view name, double usual);
std::optional<std::int64_t> count_in(const JsonFields& fields, std::string_view name,
                                     std::int64_t most);
// A misspelt field would otherwise leave its default in force.
void allow_only(const json::value& object, std::initializer_list<std::string_view> names);

// results.cpp
HttpResponse devices(Service& service, const Input& input);
HttpResponse targets(Service& service, const Input& input);
HttpResponse answer_response(Service& service, const Answers::Answer& answer);
HttpResponse one_config(Service& service, const Input& input);
HttpResponse all_configs(Service& service, const Input& input);
HttpResponse ranges(Service& service, const Input& input);

// jobs.cpp
HttpResponse workloads(Service& service, const Input& input);
HttpResponse submit_job(Service& service, const Input& input);
HttpResponse jobs(Service& service, const Input& input);
HttpResponse job(Service& service, const Input& input);
HttpResponse cancel_job(Service& service, const Input& input);
HttpResponse job_events(Service& service, const Input& input);

// fleet.cpp
HttpResponse take_results(Service& service, const Input& input);
HttpResponse hand_out_results(Service& service, const Input& input);
HttpResponse take_misses(Service& service, const Input& input);
HttpResponse misses(Service& service, const Input& input);
HttpResponse claim(Service& service, const Input& input);

// reports.cpp
HttpResponse comparison(Service& service, const Input& input);
HttpResponse device_report(Service& service, const Input& input);
HttpResponse workload_report(Service& service, const Input& input);
HttpResponse results_report(Service& service, const Input& input);
HttpResponse problem_report(Service& service, const Input& input);

// status.cpp
HttpResponse health(Service& service, const Input& input);
HttpResponse metrics(Service& service, const Input& input);

// pages.cpp
HttpResponse dashboard_file(Service& service, const Input& input);
HttpResponse openapi(Service& service, const Input& input);

}  // namespace clsweep::routes
