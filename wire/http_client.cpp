#include "wire/http_client.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <chrono>
#include <cmath>
#include <optional>

#include "os/error.hpp"
#include "os/text.hpp"

namespace clsweep {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace urls = boost::urls;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::uint64_t max_reply_bytes = 1 << 20;

std::string request_target(const urls::url_view& base, const std::string& path,
                           const std::map<std::string, std::string>& query) {
  std::string target(base.encoded_path());
  if (target.ends_with('/')) target.pop_back();
  target += path;
  char separator = '?';
  for (const auto& [name, value] : query) {
    target += std::exchange(separator, '&') + name + '=';
    target += urls::encode(value, urls::unreserved_chars);
  }
  return target;
}

}  // namespace

HttpReply http_get(const ServerAddress& server, const std::string& path,
                   const std::map<std::string, std::string>& query, double seconds) {
  const std::string address = contains(server.url, "://") ? server.url : "http://" + server.url;
  const auto url = urls::parse_uri(address);
  if (!url || url->scheme_id() != urls::scheme::http) {
    throw InputError("'" + server.url + "' is not an http:// address");
  }
  if (server.token.find_first_of("\r\n") != std::string::npos) {
    throw InputError("the token holds a line break");
  }
  http::request<http::empty_body> request(http::verb::get, request_target(*url, path, query), 11);
  request.set(http::field::host, url->encoded_host_and_port());
  if (!server.token.empty()) request.set(http::field::authorization, "Bearer " + server.token);

  boost::beast::flat_buffer buffer;
  http::response_parser<http::string_body> reply;
  reply.body_limit(max_reply_bytes);
  asio::io_context context;
  tcp::resolver resolver(context);
  tcp::socket socket(context);

  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::microseconds(std::llround(seconds * 1e6));
  std::optional<error_code> outcome;
  const auto done = [&](const error_code& error, const auto&) { outcome = error; };
  const auto await = [&] {
    context.restart();
    context.run_until(deadline);
    const error_code error = std::exchange(outcome, std::nullopt).value_or(asio::error::timed_out);
    if (error) throw std::runtime_error(server.url + ": " + error.message());
  };

  tcp::resolver::results_type endpoints;
  resolver.async_resolve(url->host_address(), url->has_port() ? std::string(url->port()) : "80",
                         [&](const error_code& error, tcp::resolver::results_type found) {
                           outcome = error;
                           endpoints = std::move(found);
                         });
  await();
  asio::async_connect(socket, endpoints, done);
  await();
  http::async_write(socket, request, done);
  await();
  http::async_read(socket, buffer, reply, done);
  await();
  return {reply.get().result_int(), std::move(reply.get().body())};
}

}  // namespace clsweep
