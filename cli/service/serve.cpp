#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/sweep.hpp"
#include "cli/output.hpp"
#include "cli/service/commands.hpp"
#include "server/api.hpp"
#include "server/scheduler.hpp"

namespace clsweep::cli {
namespace {

HttpSettings http_settings(const Arguments& arguments) {
  HttpSettings http{parse_listen_address(arguments.text("listen").value_or("127.0.0.1:8737"))};
  http.max_connections =
      arguments.integer("max-connections", 1, 1'000'000).value_or(http.max_connections);
  http.idle_seconds = arguments.seconds("idle-timeout").value_or(http.idle_seconds);
  http.should_stop = os::interrupted;
  return http;
}

AccessRules access_rules(const Arguments& arguments, const std::string& host) {
  AccessRules access{.token = os::environment("CLSWEEP_TOKEN").value_or(""),
                     .open_reads = arguments.has("open-reads"),
                     .host_names = {lower_case(host), lower_case(os::host_name())}};
  for (const std::string& name : arguments.all("host-name"))
    access.host_names.insert(lower_case(name));
  if (access.token.empty() && !is_loopback(host)) {
    throw InputError(
        fmt::format("{} is not loopback, so a token is needed: set CLSWEEP_TOKEN", host));
  }
  if (access.token.empty())
    warn_of_idle(arguments, {"open-reads", "host-name"}, "CLSWEEP_TOKEN is not set");
  else if (!access.open_reads)
    warn_of_idle(arguments, {"host-name"}, "it is for --open-reads");
  return access;
}

SchedulerSettings scheduler_settings(const Arguments& arguments) {
  SchedulerSettings settings{
      .sweep = sweep_options(arguments), .tune_misses = arguments.has("tune-misses"), .log = warn};
  const auto each = arguments.seconds("miss-budget");
  const auto hourly = arguments.seconds("hourly-budget");
  if ((each || hourly) && !settings.tune_misses) {
    throw InputError("--miss-budget and --hourly-budget need --tune-misses");
  }
  settings.hourly_seconds = hourly.value_or(settings.hourly_seconds);
  settings.miss_seconds = each.value_or(std::min(settings.miss_seconds, settings.hourly_seconds));
  if (settings.miss_seconds > settings.hourly_seconds) {
    throw InputError(fmt::format("--miss-budget must not pass --hourly-budget, which is {}s",
                                 settings.hourly_seconds));
  }
  return settings;
}

int run_serve(const Arguments& arguments) {
  constexpr std::int64_t usual_answer_bytes = 24 << 20;
  os::catch_interrupts();
  HttpSettings http = http_settings(arguments);
  const AccessRules access = access_rules(arguments, http.address.host);
  const SchedulerSettings tuning = scheduler_settings(arguments);
  const auto answer_bytes = arguments.bytes("answer-cache").value_or(usual_answer_bytes);
  const fs::path database = database_path(arguments);
  Installation installation = discover(added_drivers(arguments));
  installation.offer(own_families(arguments));
  if (tuning.tune_misses) {
    installation.require_a_device();
    Store::for_writing(database);  // Says how to move a database that cannot be written.
  }

  Service service(database, installation.devices(), answer_bytes, own_families(arguments));
  std::optional<Scheduler> scheduler;
  http.on_listening = [&](const std::string& url) {
    print(arguments, json::object{{"url", url}}, fmt::format("Listening on {}\n", url));
    std::fflush(stdout);
    for (const std::string& message : installation.broken_drivers) warn(message);
    if (!service.database.is_writable()) {
      warn(fmt::format("{} cannot be written, so jobs, pushes and misses are refused",
                       database.string()));
    } else if (!installation.entries.empty()) {
      scheduler.emplace(database, installation.entries, tuning);
      service.wake_scheduler = [&] { scheduler->wake(); };
    }
  };
  serve_http(
      http, [&](const HttpRequest& request) { return dispatch(service, access, request); },
      service.http);
  return 0;
}

}  // namespace

Command serve_command() {
  return {
      "serve",
      "",
      "Serve configs, run sweeps and collect results over HTTP. Its token is CLSWEEP_TOKEN.",
      "--tune-misses",
      {database_option,
       {"listen", "HOST:PORT", "port 0 picks one (default: 127.0.0.1:8737)"},
       {"open-reads", "", "ask for the token only on writes"},
       {"host-name", "NAME", "a name by which open reads may reach the daemon; may repeat"},
       {"tune-misses", "", "tune what applications ran untuned, the costliest first"},
       {"miss-budget", "TIME", "for each miss (default: 30s)"},
       {"hourly-budget", "TIME",
        "for the misses of an hour, on each piece of hardware (default: 15m)"},
       icd_option,
       family_option,
       only_option,
       jobs_option,
       memory_limit_option,
       max_launch_option,
       {"max-connections", "N", "more get status 503 (default: 4096)"},
       {"idle-timeout", "TIME", "close a connection that is silent for this long (default: 30s)"},
       {"answer-cache", "SIZE", "memory for answers to look-ups (default: 24M)"}},
      run_serve};
}

}  // namespace clsweep::cli
