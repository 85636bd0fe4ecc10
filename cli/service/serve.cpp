#include "cli/service/commands.hpp"
#include "cli/shared.hpp"
#include "server/api.hpp"
#include "server/http_server.hpp"

namespace clsweep::cli {
namespace {

int run(const Arguments& arguments) {
  const ListenAddress address =
      parse_listen_address(arguments.text("listen").value_or("127.0.0.1:8737"));
  const std::string token = os::environment("CLSWEEP_TOKEN").value_or("");
  if (token.empty() && !is_loopback(address.host)) {
    throw InputError(
        fmt::format("{} is not loopback, so a token is needed: set CLSWEEP_TOKEN", address.host));
  }
  const fs::path database = database_path(arguments);
  Store::for_reading(database);  // Refuses a file that is not ours now, and not at each request.
  const Installation installation = discover();
  const Api api(installation.devices(), database, token);
  serve_http(
      address, [&](const HttpRequest& request) { return api.handle(request); },
      [&](const std::string& url) {
        print(arguments, json::object{{"url", url}}, fmt::format("Listening on {}\n", url));
        std::fflush(stdout);
        for (const std::string& message : installation.broken_drivers) warn(message);
      });
  return 0;
}

}  // namespace

Command serve_command() {
  return {"serve",
          "",
          "Serve configs over HTTP. If CLSWEEP_TOKEN is set, requests must carry it.",
          "--listen 127.0.0.1:0",
          {database_option, {"listen", "HOST:PORT", "port 0 picks one (default: 127.0.0.1:8737)"}},
          run};
}

}  // namespace clsweep::cli
