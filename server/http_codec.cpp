#include "server/http_codec.hpp"

#include <fmt/core.h>

namespace clsweep {
namespace {

namespace http = boost::beast::http;

constexpr std::uint32_t max_header_bytes = 8192;

}  // namespace

RequestParser::RequestParser() {
  header_limit(max_header_bytes);
  body_limit(std::numeric_limits<std::uint64_t>::max());  // It is known only after the headers.
}

std::size_t RequestParser::feed(std::string_view bytes) {
  const bool in_headers = !is_header_done();
  error_code error;
  const std::size_t used = put(boost::asio::const_buffer(bytes.data(), bytes.size()), error);
  const bool starved = error == http::error::need_more;
  if (in_headers) header_bytes_ += used;
  // Beast's limit is on what one call sees, and leaves out the lines between chunks.
  const std::size_t pending =
      (in_headers ? header_bytes_ : 0) + (starved ? bytes.size() - used : 0);
  if (error == http::error::header_limit || pending > max_header_bytes) {
    throw HttpError(431, "the limit is 8 KiB");
  }
  if (error && !starved) throw HttpError(400, "not an HTTP request: " + error.message());
  return used;
}

void RequestParser::limit_body(std::uint64_t max_bytes) {
  max_body_bytes_ = max_bytes;
  require_room_for(content_length().value_or(0));
}

void RequestParser::require_room_for(std::uint64_t body_bytes) const {
  if (body_bytes <= max_body_bytes_) return;
  throw HttpError(413, fmt::format("this route's limit is {} KiB", max_body_bytes_ >> 10));
}

void RequestParser::on_request_impl(http::verb /*verb*/, string_view method, string_view target,
                                    int /*version*/, error_code& /*error*/) {
  request.method = method;
  request.target = target;
}

void RequestParser::on_field_impl(http::field field, string_view name, string_view value,
                                  error_code& /*error*/) {
  using boost::beast::iequals;
  switch (field) {
    case http::field::host:
      request.host = value;
      break;
    case http::field::authorization:
      request.authorization = value;
      break;
    case http::field::origin:
      request.origin = value;
      break;
    case http::field::content_type:
      request.content_type = value;
      break;
    case http::field::if_none_match:
      request.if_none_match = value;
      break;
    case http::field::expect:
      expects_continue = iequals(value, "100-continue");
      break;
    default:
      if (iequals(name, "sec-fetch-site")) request.fetch_site = value;
  }
}

std::size_t RequestParser::on_body_impl(string_view part, error_code& /*error*/) {
  require_room_for(body.size() + part.size());
  body.append(part.data(), part.size());
  return part.size();
}

void write_head(std::string& head, const HttpResponse& response, bool keep_alive) {
  const auto add = [&](const auto&... parts) { (head.append(parts), ...); };
  head.clear();
  add("HTTP/1.1 ", std::to_string(response.status), " ", reason_phrase(response.status),
      keep_alive ? "\r\nConnection: keep-alive" : "\r\nConnection: close",
      "\r\nX-Content-Type-Options: nosniff\r\nCross-Origin-Resource-Policy: same-origin\r\n");
  if (response.body) add("Content-Type: ", response.content_type, "\r\n");
  if (response.body && !response.stream) {
    add("Content-Length: ", std::to_string(response.body->size()), "\r\n");
  }
  if (!response.etag.empty()) add("ETag: \"", response.etag, "\"\r\n");
  for (const auto& [name, value] : response.headers) add(name, ": ", value, "\r\n");
  add("\r\n");
}

}  // namespace clsweep
