// Requests and responses, free of the HTTP library's types.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace clsweep {

// A request's line, and those of its headers that matter here.
struct HttpRequest {
  std::string method;
  std::string target;
  std::string host;
  std::string authorization;
  std::string origin;
  std::string fetch_site;
  std::string content_type;
  std::string if_none_match;
  bool is_bare = false;  // it has no User-Agent, Accept or Accept-Encoding

  [[nodiscard]] bool reads() const { return method == "GET" || method == "HEAD"; }
};

using SharedText = std::shared_ptr<const std::string>;

inline SharedText shared(std::string text) {
  return std::make_shared<const std::string>(std::move(text));
}

inline constexpr std::string_view json_type = "application/json";

struct HttpResponse {
  unsigned status = 200;
  std::string_view content_type = json_type;
  SharedText body;
  std::string etag;  // without its quotes
  std::vector<std::pair<std::string_view, std::string>> headers;
  // For a body that goes on. It is asked several times a second for what is new, until it gives
  // nothing.
  std::function<std::optional<std::string>()> stream;
};

// Work that needs the body, or that would hold up other requests. Writes take turns.
struct HttpTask {
  bool writes;
  std::uint64_t max_body_bytes;
  std::function<HttpResponse(const std::string& body)> run;
};

// Is called as soon as a request's headers have come, always from the same thread.
using HttpHandler = std::function<std::variant<HttpResponse, HttpTask>(const HttpRequest&)>;

class HttpError : public std::runtime_error {
 public:
  HttpError(unsigned status, const std::string& detail)
      : std::runtime_error(detail), status_(status) {}

  [[nodiscard]] unsigned status() const { return status_; }

 private:
  unsigned status_;
};

std::string_view reason_phrase(unsigned status);

// An error, as application/problem+json.
HttpResponse problem_response(unsigned status, const std::string& detail);

}  // namespace clsweep
