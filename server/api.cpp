#include "server/api.hpp"

#include <fmt/core.h>

#include <boost/url/parse.hpp>

#include "db/ranking.hpp"
#include "kernels/notation.hpp"
#include "server/http_server.hpp"
#include "wire/json.hpp"

namespace clsweep {
namespace {

namespace urls = boost::urls;

HttpResponse json_response(const json::value& value) {
  return {.headers = {{"Content-Type", "application/json"}}, .body = to_text(value) + '\n'};
}

// In a time that does not tell how much of a guess was right.
bool is_same_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t i = 0; i < given.size(); ++i) {
    difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

}  // namespace

HttpResponse problem_response(unsigned status, const std::string& title,
                              const std::string& detail) {
  const json::object body{
      {"type", "about:blank"}, {"title", title}, {"status", status}, {"detail", printable(detail)}};
  return {status, {{"Content-Type", "application/problem+json"}}, to_text(body) + '\n'};
}

Api::Api(std::vector<Device> local_devices, fs::path database, std::string token)
    : local_devices_(std::move(local_devices)),
      database_(std::move(database)),
      token_(std::move(token)) {}

HttpResponse Api::handle(const HttpRequest& request) const {
  try {
    if (auto refused = refusal(request)) return *refused;
    return route(request);
  } catch (const Declined& reason) {
    return problem_response(404, "Not Found", reason.what());
  } catch (const std::exception& error) {
    return problem_response(500, "Internal Server Error", error.what());
  }
}

std::optional<HttpResponse> Api::refusal(const HttpRequest& request) const {
  if (!token_.empty()) {
    if (is_same_secret(request.header("authorization"), "Bearer " + token_)) return std::nullopt;
    auto response = problem_response(401, "Unauthorized", "send 'Authorization: Bearer TOKEN'");
    response.headers["WWW-Authenticate"] = "Bearer";
    return response;
  }
  // A web page can reach loopback under a name of its own, which it resolves to this machine.
  const std::string host = request.header("host");
  const auto authority = urls::parse_authority(host);
  if (host.empty() || (authority && is_loopback(authority->host_address()))) return std::nullopt;
  return problem_response(403, "Forbidden", "without a token, the Host header must name loopback");
}

HttpResponse Api::route(const HttpRequest& request) const {
  const auto url = urls::parse_origin_form(request.target);
  if (!url) return problem_response(400, "Bad Request", "the URL is malformed");
  const std::string path = url->path();
  if (path != "/v1/health" && path != "/v1/devices" && path != "/v1/configs") {
    return problem_response(404, "Not Found", "there is no route " + path);
  }
  if (request.method != "GET" && request.method != "HEAD") {
    auto response = problem_response(405, "Method Not Allowed", path + " takes only GET");
    response.headers["Allow"] = "GET, HEAD";
    return response;
  }
  if (path == "/v1/health") {
    return json_response(json::object{{"status", "ok"}, {"version", CLSWEEP_VERSION}});
  }
  if (path == "/v1/devices") {
    return json_response(to_json_array(known_devices(Store::for_reading(database_))));
  }
  Query query;
  for (const auto& parameter : url->params()) query[parameter.key] = parameter.value;
  return configs(request, std::move(query));
}

HttpResponse Api::configs(const HttpRequest& request, Query query) const {
  const Store store = Store::for_reading(database_);
  const auto devices = known_devices(store);
  const std::string& wanted = query["device"];
  auto device = std::ranges::find_if(
      devices, [&](const Device& d) { return d.id == wanted || d.target == wanted; });
  if (wanted.empty() && !local_devices_.empty()) {
    device =
        devices.begin() + static_cast<std::ptrdiff_t>(select_devices(local_devices_, "").front());
  }
  if (device == devices.end()) {
    return problem_response(
        404, "Not Found",
        fmt::format("no device has the id or target '{}'; see /v1/devices", wanted));
  }

  if (query.contains("problem")) {
    Problem problem;
    try {
      problem = parse_problem(query["problem"]);
      require_fit(problem, *device);
    } catch (const InputError& error) {
      return problem_response(400, "Bad Request", error.what());
    }
    return json_response(to_json(rank(store, built_in_families(), *device, problem)));
  }
  HttpResponse response =
      json_response(to_json_array(all_results(store, built_in_families(), *device)));
  const std::string tag = fmt::format("\"{}\"", hash_of(response.body));
  if (contains(request.header("if-none-match"), tag)) response = {.status = 304};
  response.headers["ETag"] = tag;
  return response;
}

std::vector<Device> Api::known_devices(const Store& store) const {
  std::vector<Device> devices = local_devices_;
  for (Device& stored : store.targets()) {
    if (std::ranges::count(local_devices_, stored.target, &Device::target) == 0)
      devices.push_back(std::move(stored));
  }
  return devices;
}

}  // namespace clsweep
