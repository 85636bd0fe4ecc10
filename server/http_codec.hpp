// HTTP/1.1 as bytes. Nothing here touches a socket.
#pragma once

#include <boost/beast/http/basic_parser.hpp>

#include "server/messages.hpp"

namespace clsweep {

// Reads one request. Unlike Beast's own messages, it keeps only the headers that are used.
class RequestParser final : private boost::beast::http::basic_parser<true> {
 public:
  RequestParser();

  // Takes what it can, stopping after the headers, and returns how much that was. Throws an
  // HttpError.
  std::size_t feed(std::string_view bytes);
  // Throws an HttpError, now or later, if the body is longer.
  void limit_body(std::uint64_t max_bytes);

  using basic_parser::is_done;
  using basic_parser::is_header_done;
  using basic_parser::keep_alive;

  HttpRequest request;
  std::string body;
  bool expects_continue = false;

 private:
  using error_code = boost::system::error_code;
  using string_view = boost::beast::string_view;

  void on_request_impl(boost::beast::http::verb /*verb*/, string_view method, string_view target,
                       int /*version*/, error_code& /*error*/) override;
  void on_field_impl(boost::beast::http::field field, string_view name, string_view value,
                     error_code& /*error*/) override;
  std::size_t on_body_impl(string_view part, error_code& /*error*/) override;
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, string_view part,
                                 error_code& error) override {
    return on_body_impl(part, error);
  }
  void on_response_impl(int, string_view, int, error_code&) override {}
  void on_header_impl(error_code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, error_code&) override {}
  void on_chunk_header_impl(std::uint64_t, string_view, error_code&) override {}
  void on_finish_impl(error_code&) override {}

  void require_room_for(std::uint64_t body_bytes) const;

  std::size_t header_bytes_ = 0;
  std::uint64_t max_body_bytes_ = 0;
};

// Replaces `head` with the status line and the headers.
void write_head(std::string& head, const HttpResponse& response, bool keep_alive);

}  // namespace clsweep
