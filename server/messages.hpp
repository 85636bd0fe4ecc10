// Requests and responses, free of the HTTP library's types.
#pragma once

#include <functional>
#include <map>
#include <string>

namespace clsweep {

struct HttpRequest {
  std::string method;
  std::string target;
  std::map<std::string, std::string> headers;  // names in lower case

  [[nodiscard]] std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

struct HttpResponse {
  unsigned status = 200;
  std::map<std::string, std::string> headers;
  std::string body;
};

using HttpHandler = std::function<HttpResponse(const HttpRequest&)>;

// An error, as application/problem+json.
HttpResponse problem_response(unsigned status, const std::string& title, const std::string& detail);

}  // namespace clsweep
