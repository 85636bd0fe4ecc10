#pragma once

#include <map>
#include <string>

namespace clsweep {

struct HttpReply {
  unsigned status;
  std::string body;
};

// A daemon's address, such as http://127.0.0.1:8737, and the token that it wants, if any.
struct ServerAddress {
  std::string url;
  std::string token;
};

// Throws unless a whole reply of at most 1 MiB arrives in time.
HttpReply http_get(const ServerAddress& server, const std::string& path,
                   const std::map<std::string, std::string>& query, double seconds);

}  // namespace clsweep
