#pragma once

#include <atomic>

#include "server/messages.hpp"

namespace clsweep {

struct ListenAddress {
  std::string host;
  std::uint16_t port;  // 0 picks one
};

// From "HOST:PORT". Throws an InputError.
ListenAddress parse_listen_address(const std::string& text);

struct HttpSettings {
  ListenAddress address;
  std::int64_t max_connections = 4096;
  double idle_seconds = 30;  // for a request's headers, and for any progress after those
  std::function<void(const std::string& url)> on_listening;
  std::function<bool()> should_stop;
};

struct HttpStatistics {
  std::atomic<std::int64_t> connections;
  std::atomic<std::int64_t> refusals;  // of what was malformed or past a limit
};

// Serves until told to stop, and then finishes the tasks that have begun.
void serve_http(const HttpSettings& settings, const HttpHandler& handler,
                HttpStatistics& statistics);

}  // namespace clsweep
