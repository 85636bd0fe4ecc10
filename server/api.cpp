#include "server/api.hpp"

#include <fmt/format.h>

#include <boost/url/parse.hpp>

#include "db/pages.hpp"
#include "kernels/family.hpp"
#include "kernels/versions.hpp"
#include "server/routes/routes.hpp"

namespace clsweep {
namespace {

enum class Handling : std::uint8_t {
  public_file,  // at once, and without the token
  at_once,      // on the thread that serves the connections
  task,
};

struct Route {
  std::string_view method;
  std::string_view path;
  HttpResponse (*run)(Service&, const routes::Input&);
  Handling handling = Handling::task;
  std::uint64_t max_body_bytes = 1 << 20;
  const char* required_parameter = nullptr;
};

constexpr Route look_up{"GET", "/v1/configs", routes::one_config, Handling::at_once, 0, "problem"};

// The first that matches applies.
constexpr auto route_table = std::to_array<Route>({
    look_up,
    {"GET", "/v1/configs", routes::all_configs},
    {"GET", "/v1/ranges", routes::ranges},
    {"GET", "/v1/health", routes::health, Handling::at_once},
    {"GET", "/v1/devices", routes::devices},
    {"GET", "/v1/targets", routes::targets},
    {"GET", "/v1/workloads", routes::workloads},
    {"GET", "/v1/jobs", routes::jobs},
    {"POST", "/v1/jobs", routes::submit_job},
    {"GET", "/v1/jobs/{id}", routes::job},
    {"DELETE", "/v1/jobs/{id}", routes::cancel_job},
    {"GET", "/v1/jobs/{id}/events", routes::job_events},
    {"GET", "/v1/results", routes::hand_out_results},
    {"POST", "/v1/results", routes::take_results, Handling::task, max_page_bytes},
    {"GET", "/v1/misses", routes::misses},
    {"POST", "/v1/misses", routes::take_misses},
    {"POST", "/v1/misses/claim", routes::claim},
    {"GET", "/v1/reports/compare", routes::comparison},
    {"GET", "/v1/reports/device", routes::device_report},
    {"GET", "/v1/reports/workload", routes::workload_report},
    {"GET", "/v1/reports/results", routes::results_report},
    {"GET", "/v1/reports/problem", routes::problem_report},
    {"GET", "/metrics", routes::metrics},
    {"GET", "/openapi.json", routes::openapi},
    {"GET", "/", routes::dashboard_file, Handling::public_file},
    {"GET", "/dashboard.css", routes::dashboard_file, Handling::public_file},
    {"GET", "/dashboard.js", routes::dashboard_file, Handling::public_file},
    {"GET", "/report-frame.html", routes::dashboard_file, Handling::public_file},
});

// What stands for {id}, which is empty if the pattern has none. Nothing if the path does not match.
std::optional<std::string_view> match(std::string_view pattern, std::string_view path) {
  constexpr std::string_view placeholder = "{id}";
  const auto place = pattern.find(placeholder);
  if (place == std::string_view::npos) return pattern == path ? std::optional("") : std::nullopt;
  if (!path.starts_with(pattern.substr(0, place))) return std::nullopt;
  const std::string_view id = path.substr(place, path.find('/', place) - place);
  if (path.substr(place + id.size()) != pattern.substr(place + placeholder.size()))
    return std::nullopt;
  return id;
}

// The first release's library does not name its kernels, and is known by its lack of headers.
std::optional<HttpRequest> as_of_first_release(const HttpRequest& request) {
  static const std::string kernels = "&kernels=" + to_string(first_release());
  if (!request.is_bare || !request.target.starts_with("/v1/configs?device=") ||
      contains(request.target, "&kernels="))
    return std::nullopt;
  HttpRequest completed = request;
  completed.target += kernels;
  return completed;
}

routes::Input input_of(const HttpRequest& request) {
  const auto url = boost::urls::parse_origin_form(request.target);
  if (!url) throw InputError("the URL is malformed");
  routes::Input input{.url = request.target, .path = url->path()};
  for (const auto& parameter : url->params()) {
    if (!input.query.emplace(parameter.key, parameter.value).second && !parameter.key.empty()) {
      throw InputError(fmt::format("'{}' is given twice", parameter.key));
    }
  }
  return input;
}

const Route* find_route(const HttpRequest& request, routes::Input& input) {
  const std::string_view method = request.reads() ? std::string_view("GET") : request.method;
  for (const Route& route : route_table) {
    const auto id = match(route.path, input.path);
    if (!id || route.method != method) continue;
    if (route.required_parameter != nullptr && !input.query.contains(route.required_parameter))
      continue;
    input.id = *id;
    return &route;
  }
  return nullptr;
}

HttpResponse no_route_for(const std::string& path) {
  std::set<std::string_view> methods;
  for (const Route& route : route_table) {
    if (match(route.path, path)) methods.insert(route.method);
  }
  if (methods.empty()) return problem_response(404, "there is no route " + path);
  HttpResponse response =
      problem_response(405, fmt::format("{} takes only {}", path, fmt::join(methods, " and ")));
  if (methods.contains("GET")) methods.insert("HEAD");
  response.headers.emplace_back("Allow", fmt::format("{}", fmt::join(methods, ", ")));
  return response;
}

// A form on another site cannot send this type.
void require_json(const HttpRequest& request) {
  const std::string& type = request.content_type;
  if (lower_case(type.substr(0, type.find_first_of("; "))) == json_type) return;
  throw HttpError(415, "send 'Content-Type: application/json'");
}

// Call it while handling an exception.
HttpResponse error_response() {
  try {
    throw;
  } catch (const HttpError& error) {
    return problem_response(error.status(), error.what());
  } catch (const InputError& error) {
    return problem_response(400, error.what());
  } catch (const Declined& reason) {
    return problem_response(404, reason.what());
  } catch (const sqlite::Error& error) {
    return problem_response(error.may_pass() ? 503 : 500, error.what());
  } catch (const std::exception& error) {
    return problem_response(500, error.what());
  }
}

HttpResponse finished(Service& service, const Route* route, const std::string& if_none_match,
                      HttpResponse response) {
  if (!response.etag.empty() && contains(if_none_match, response.etag)) {
    response.status = 304;
    response.body.reset();
  }
  service.traffic.count(route != nullptr ? route->path : "other", response.status);
  return response;
}

HttpTask task_for(Service& service, const Route& route, const HttpRequest& request,
                  routes::Input input) {
  if (route.method == "POST") require_json(request);
  return {!request.reads(), route.max_body_bytes,
          [&service, &route, input = std::move(input),
           known = request.if_none_match](const std::string& body) mutable {
            input.body = body;
            try {
              return finished(service, &route, known, route.run(service, input));
            } catch (const std::exception&) {
              return finished(service, &route, known, error_response());
            }
          }};
}

}  // namespace

std::variant<HttpResponse, HttpTask> dispatch(Service& service, const AccessRules& access,
                                              const HttpRequest& request) {
  if (const auto completed = as_of_first_release(request))
    return dispatch(service, access, *completed);
  const Route* route = nullptr;
  const auto answer = [&](HttpResponse response) {
    return finished(service, route, request.if_none_match, std::move(response));
  };
  try {
    if (request.reads() && request.target.starts_with(look_up.path)) {
      if (const auto* known = service.answers.recall(request.target)) {
        route = &look_up;
        access.check(request);
        return answer(routes::answer_response(service, *known));
      }
    }
    routes::Input input = input_of(request);
    route = find_route(request, input);
    if (route != nullptr && route->handling == Handling::public_file) {
      access.check_public(request);
    } else {
      access.check(request);
    }
    if (route == nullptr) return answer(no_route_for(input.path));
    if (route->handling == Handling::task)
      return task_for(service, *route, request, std::move(input));
    return answer(route->run(service, input));
  } catch (const std::exception&) {
    return answer(error_response());
  }
}

}  // namespace clsweep
