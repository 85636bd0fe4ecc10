#pragma once

#include "server/messages.hpp"

namespace clsweep {

struct ListenAddress {
  std::string host;
  std::uint16_t port;  // 0 picks one
};

// From "HOST:PORT". Throws an InputError.
ListenAddress parse_listen_address(const std::string& text);

bool is_loopback(const std::string& host);

// Serves until SIGINT or SIGTERM. `on_listening` gets the server's URL.
void serve_http(const ListenAddress& address, const HttpHandler& handler,
                const std::function<void(const std::string&)>& on_listening);

}  // namespace clsweep
