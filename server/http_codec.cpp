#include "server/http_codec.hpp"

#include <fmt/core.h>

#include <boost/beast/core/buffers_range.hpp>
#include <boost/url/parse.hpp>

namespace clsweep {
namespace {

namespace http = boost::beast::http;

constexpr std::uint32_t max_header_bytes = 8192;

// The target's host counts in the place of the Host header (RFC 9112, 3.2.2). Any other target is
// left for the routes to refuse.
void split_absolute_target(HttpRequest& request) {
  using boost::urls::scheme;
  const auto url = boost::urls::parse_absolute_uri(request.target);
  if (!url || (url->scheme_id() != scheme::http && url->scheme_id() != scheme::https) ||
      url->encoded_host().empty() || url->has_userinfo()) {
    return;
  }
  request.host = std::string(url->encoded_host_and_port());
  request.target = (url->encoded_path().empty() ? "/" : "") + std::string(url->encoded_target());
}

}  // namespace

RequestParser::RequestParser() {
  header_limit(max_header_bytes);
  body_limit(std::numeric_limits<std::uint64_t>::max());  // It is known only after the headers.
}

std::size_t RequestParser::feed(std::string_view bytes) {
  const bool in_headers = !is_header_done();
  boost::system::error_code error;
  const std::size_t used = put(boost::asio::const_buffer(bytes.data(), bytes.size()), error);
  const bool starved = error == http::error::need_more;
  if (in_headers) header_bytes_ += used;
  const std::size_t pending =
      (in_headers ? header_bytes_ : 0) + (starved ? bytes.size() - used : 0);
  if (error == http::error::header_limit || pending > max_header_bytes) {
    throw HttpError(431, "the limit is 8 KiB");
  }
  if (error == http::error::body_limit) refuse_body();
  if (error && !starved) throw HttpError(400, "not an HTTP request: " + error.message());
  return used;
}

HttpRequest RequestParser::request() const {
  const auto& head = get();
  HttpRequest result{.method = head.method_string(),
                     .target = head.target(),
                     .host = head[http::field::host],
                     .authorization = head[http::field::authorization],
                     .origin = head[http::field::origin],
                     .fetch_site = head["Sec-Fetch-Site"],
                     .content_type = head[http::field::content_type],
                     .if_none_match = head[http::field::if_none_match],
                     .is_bare = head[http::field::user_agent].empty() &&
                                head[http::field::accept].empty() &&
                                head[http::field::accept_encoding].empty()};
  if (!result.target.starts_with('/')) split_absolute_target(result);
  return result;
}

bool RequestParser::expects_continue() const {
  return !is_done() && boost::beast::iequals(get()[http::field::expect], "100-continue");
}

void RequestParser::limit_body(std::uint64_t max_bytes) {
  max_body_bytes_ = max_bytes;
  body_limit(max_bytes);  // This late, Beast applies it only to chunks.
  if (content_length().value_or(0) > max_bytes) refuse_body();
}

void RequestParser::refuse_body() const {
  throw HttpError(413, fmt::format("this route's limit is {} KiB", max_body_bytes_ >> 10));
}

void write_head(std::string& head, const HttpResponse& response, bool keep_alive) {
  http::fields fields;
  // A client of HTTP/1.0 needs to be told either way.
  fields.insert(http::field::connection, keep_alive ? "keep-alive" : "close");
  fields.insert("X-Content-Type-Options", "nosniff");
  fields.insert("Cross-Origin-Resource-Policy", "same-origin");
  if (response.body) fields.insert(http::field::content_type, response.content_type);
  if (response.body && !response.stream) {
    fields.insert(http::field::content_length, std::to_string(response.body->size()));
  }
  if (!response.etag.empty()) fields.insert(http::field::etag, '"' + response.etag + '"');
  for (const auto& [name, value] : response.headers) fields.insert(name, value);

  // One copy is cheaper than letting http::async_write walk these pieces several times over, and
  // hand each to the kernel: with that, look-ups ran at 0.6 of nginx's rate.
  const http::fields::writer writer(fields, 11, response.status);
  head.clear();
  for (const boost::asio::const_buffer piece : boost::beast::buffers_range(writer.get())) {
    head.append(static_cast<const char*>(piece.data()), piece.size());
  }
}

}  // namespace clsweep
