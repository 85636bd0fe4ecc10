#include "wire/http_client.hpp"

#include <fmt/core.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <chrono>
#include <future>
#include <optional>
#include <sstream>
#include <thread>

#include "os/clock.hpp"
#include "os/error.hpp"
#include "os/text.hpp"
#include "wire/sync_stream.hpp"

namespace clsweep {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace urls = boost::urls;
using asio::ip::tcp;
using boost::system::error_code;

void check(const error_code& error) {
  if (error) throw std::runtime_error(error.message());
}

std::vector<tcp::endpoint> look_up(const std::string& host, std::uint16_t port) {
  asio::io_context context;
  error_code error;
  const auto found = tcp::resolver(context).resolve(host, std::to_string(port), error);
  check(error);
  return {found.begin(), found.end()};
}

// A TCP connection whose every wait ends at the call's deadline. Beast's timed stream would cover
// neither the name's look-up nor a call that is cancelled.
class TimedSocket : public ByteStream {
 public:
  TimedSocket(const HttpCall& call, const std::string& host, std::uint16_t port)
      : call_(call), deadline_(now() + call.seconds) {
    asio::async_connect(
        socket_, endpoints_of(host, port),
        [this](const error_code& error, const tcp::endpoint&) { outcome_ = error; });
    check(await());
    socket_.set_option(tcp::no_delay(true));
  }

  std::size_t read(std::span<char> into) override {
    socket_.async_read_some(asio::buffer(into.data(), into.size()), Done{this});
    if (const error_code error = await(); error != asio::error::eof) check(error);
    return transferred_;
  }

  void write(std::string_view bytes) override {
    asio::async_write(socket_, asio::buffer(bytes), Done{this});
    check(await());
  }

  // How long to wait before asking again. Throws when the time is up.
  [[nodiscard]] std::chrono::microseconds patience() const {
    const double left = deadline_ - now();
    if (left <= 0) check(asio::error::timed_out);
    if (call_.cancelled && call_.cancelled()) check(asio::error::operation_aborted);
    return std::chrono::ceil<std::chrono::microseconds>(
        std::chrono::duration<double>(std::min(left, 0.02)));
  }

 private:
  struct Done {
    TimedSocket* socket;

    void operator()(const error_code& error, std::size_t size) const {
      socket->outcome_ = error;
      socket->transferred_ = size;
    }
  };

  [[nodiscard]] std::vector<tcp::endpoint> endpoints_of(const std::string& host,
                                                        std::uint16_t port) const {
    error_code is_a_name;
    const auto address = asio::ip::make_address(host, is_a_name);
    if (!is_a_name) return {{address, port}};
    // Asio's own resolver would wait for its thread when it is destroyed.
    std::packaged_task task([host, port] { return look_up(host, port); });
    auto found = task.get_future();
    std::thread(std::move(task)).detach();
    while (found.wait_for(patience()) != std::future_status::ready) continue;
    return found.get();
  }

  error_code await() {
    while (!outcome_) {
      context_.restart();
      context_.run_for(patience());
    }
    return *std::exchange(outcome_, std::nullopt);
  }

  const HttpCall& call_;
  double deadline_;
  asio::io_context context_;
  tcp::socket socket_{context_};
  std::optional<error_code> outcome_;
  std::size_t transferred_ = 0;
};

std::string request_target(const urls::url_view& base, const HttpCall& call) {
  std::string target(base.encoded_path());
  if (target.ends_with('/')) target.pop_back();
  target += call.path;
  char separator = '?';
  for (const auto& [name, value] : call.query) {
    target += std::exchange(separator, '&') + name + '=';
    target += urls::encode(value, urls::unreserved_chars);
  }
  return target;
}

std::string request_text(const urls::url_view& base, const std::string& token,
                         const HttpCall& call) {
  if ((token + call.if_none_match).find_first_of("\r\n") != std::string::npos) {
    throw InputError("the token or the ETag holds a line break");
  }
  const bool posts = !call.json_body.empty();
  http::request<http::string_body> request(posts ? http::verb::post : http::verb::get,
                                           request_target(base, call), 11, call.json_body);
  request.set(http::field::host, std::string(base.encoded_host_and_port()));
  if (!token.empty()) request.set(http::field::authorization, "Bearer " + token);
  if (!call.if_none_match.empty()) request.set(http::field::if_none_match, call.if_none_match);
  if (posts) request.set(http::field::content_type, "application/json");
  request.prepare_payload();
  return (std::ostringstream() << request).str();
}

// Passes over interim replies, such as 100 Continue and 103 Early Hints.
http::response<http::string_body> read_reply(SyncStream stream, std::uint64_t max_body_bytes) {
  // The buffer's size also limits the lines between chunks, which Beast's parser does not.
  constexpr std::size_t input_bytes = 16 << 10;
  boost::beast::flat_buffer input(input_bytes);
  input.reserve(input_bytes);
  while (true) {
    http::response_parser<http::string_body> parser;
    parser.body_limit(max_body_bytes);
    error_code error;
    http::read(stream, input, parser, error);
    if (error == http::error::end_of_stream) {
      throw std::runtime_error("it closed the connection with no reply");
    }
    check(error);
    if (parser.get().result_int() / 100 != 1) return parser.release();
  }
}

}  // namespace

HttpReply http_call(const ServerAddress& server, const HttpCall& call) {
  const std::string address = contains(server.url, "://") ? server.url : "http://" + server.url;
  const auto url = urls::parse_uri(address);
  const bool secure = url && url->scheme_id() == urls::scheme::https;
  if (secure && server.tls == nullptr) {
    throw InputError("'" + server.url + "' needs TLS, which this build lacks; use http://");
  }
  const std::uint16_t usual_port = secure ? 443 : 80;
  // Boost's port_number() wraps around.
  const auto port = url && url->has_port() ? to_number<std::uint16_t>(url->port()) : usual_port;
  if (!url || (!secure && url->scheme_id() != urls::scheme::http) || url->host_address().empty() ||
      !port) {
    throw InputError("'" + server.url + "' is not an address such as http://127.0.0.1:8737");
  }
  const std::string request = request_text(*url, server.token, call);
  http::response<http::string_body> reply;
  try {
    TimedSocket socket(call, url->host_address(), *port);
    const auto encrypted = secure ? server.tls(socket, url->host_address()) : nullptr;
    ByteStream& stream = secure ? *encrypted : socket;
    stream.write(request);
    reply = read_reply(SyncStream(stream), call.max_reply_bytes);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(server.url + ": " + error.what());
  }
  const unsigned status = reply.result_int();
  const std::string location(reply[http::field::location]);
  if (status / 100 == 3 && status != 304 && !location.empty()) {
    throw HttpRedirect(fmt::format("{} answered {}: it redirects to {}, which is not followed",
                                   server.url, status, printable(location)));
  }
  return {status, std::move(reply.body()), std::string(reply[http::field::etag])};
}

HttpReply http_get(const ServerAddress& server, const std::string& path,
                   const std::map<std::string, std::string>& query, double seconds) {
  return http_call(server, {.path = path, .query = query, .seconds = seconds});
}

}  // namespace clsweep
