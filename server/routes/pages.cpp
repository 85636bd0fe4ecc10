// Files that are embedded in the program.
#include "os/hash.hpp"
#include "reports/dashboard/files.hpp"
#include "server/routes/routes.hpp"

namespace clsweep {

// The text of a file under server/.
std::string_view server_file(std::string_view path);

namespace routes {
namespace {

constexpr const char* dashboard_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "frame-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'";

// A report shows what other machines sent, so it gets no origin and no network.
constexpr const char* report_policy =
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'";

constexpr std::string_view html_type = "text/html; charset=utf-8";

}  // namespace

HttpResponse dashboard_file(Service& /*service*/, const Input& input) {
  const std::string name = input.path == "/" ? "/index.html" : input.path;
  const std::string_view text = dashboard::file(name.substr(1));
  return {.content_type = name.ends_with(".js")    ? "text/javascript; charset=utf-8"
                          : name.ends_with(".css") ? "text/css; charset=utf-8"
                                                   : html_type,
          .body = shared(std::string(text)),
          .etag = hash_of(text),
          .headers = {{"Content-Security-Policy",
                       name == "/report-frame.html" ? report_policy : dashboard_policy}}};
}

HttpResponse openapi(Service& /*service*/, const Input& /*input*/) {
  json::value document = parse_json(server_file("openapi.json"));
  document.at("info").at("version") = CLSWEEP_VERSION;
  return json_response(document);
}

}  // namespace routes
}  // namespace clsweep
