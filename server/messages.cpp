#include "server/messages.hpp"

#include <boost/beast/http/status.hpp>

#include "wire/json.hpp"

namespace clsweep {

std::string_view reason_phrase(unsigned status) {
  namespace http = boost::beast::http;
  return http::obsolete_reason(static_cast<http::status>(status));
}

HttpResponse problem_response(unsigned status, const std::string& detail) {
  constexpr std::size_t max_detail_bytes = 2000;
  const json::object body{{"type", "about:blank"},
                          {"title", reason_phrase(status)},
                          {"status", status},
                          {"detail", printable(detail.substr(0, max_detail_bytes))}};
  HttpResponse response{status, "application/problem+json", shared(to_text(body) + '\n')};
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status == 503) response.headers.emplace_back("Retry-After", "5");
  return response;
}

}  // namespace clsweep
