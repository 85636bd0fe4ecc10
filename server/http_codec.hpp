// Between Beast's messages and ours. Nothing here touches a socket.
#pragma once

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "server/messages.hpp"

namespace clsweep {

// Takes memory as bytes arrive. Beast's own body would reserve all that Content-Length announces.
struct GrowingBody : boost::beast::http::string_body {
  struct reader : boost::beast::http::string_body::reader {
    using boost::beast::http::string_body::reader::reader;
    static void init(const boost::optional<std::uint64_t>& /*length*/,
                     boost::system::error_code& error) {
      error = {};
    }
  };
};

// Reads one request. Beast's own reading loop would not do: it limits neither all of the headers
// together, nor the lines between chunks.
class RequestParser : public boost::beast::http::request_parser<GrowingBody> {
 public:
  RequestParser();

  // Takes what it can, stopping after the headers, and returns how much that was. Throws an
  // HttpError.
  std::size_t feed(std::string_view bytes);

  // The rest need the headers. A target in absolute form becomes a path and a host.
  [[nodiscard]] HttpRequest request() const;
  [[nodiscard]] bool expects_continue() const;
  // Throws an HttpError, now or later, if the body is longer.
  void limit_body(std::uint64_t max_bytes);

 private:
  [[noreturn]] void refuse_body() const;

  std::size_t header_bytes_ = 0;
  std::uint64_t max_body_bytes_ = 0;
};

// Replaces `head` with the status line and the headers.
void write_head(std::string& head, const HttpResponse& response, bool keep_alive);

}  // namespace clsweep
