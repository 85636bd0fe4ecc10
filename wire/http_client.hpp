#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "wire/byte_stream.hpp"

namespace clsweep {

struct HttpReply {
  unsigned status;
  std::string body;
  std::string etag;
};

// A daemon's address, such as http://127.0.0.1:8737, and the token that it wants, if any.
struct ServerAddress {
  std::string url;
  std::string token;
  TlsLayer tls = nullptr;  // without one, https is refused
};

struct HttpCall {
  std::string path;
  std::map<std::string, std::string> query;
  std::string json_body;      // a call with one is a POST, and any other a GET
  std::string if_none_match;  // an earlier reply's etag, to get 304 if nothing has changed
  double seconds = 30;        // for all of it, the name's look-up included
  std::uint64_t max_reply_bytes = 1 << 20;
  std::function<bool()> cancelled;  // if set, it is asked every 20 ms of waiting
};

// Names the Location. Following it could hand the token to another host.
class HttpRedirect : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws an InputError for a bad address, an HttpRedirect for a redirect, and a runtime_error
// unless a whole reply arrives in time. A name's look-up cannot be cut short, so one that takes too
// long is left to a thread of its own.
HttpReply http_call(const ServerAddress& server, const HttpCall& call);

HttpReply http_get(const ServerAddress& server, const std::string& path,
                   const std::map<std::string, std::string>& query, double seconds);

}  // namespace clsweep
