#include "wire/http_client.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <chrono>
#include <future>
#include <optional>
#include <thread>

#include "os/clock.hpp"
#include "os/error.hpp"
#include "os/text.hpp"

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

// A TCP connection whose every wait ends at the call's deadline.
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
  const bool posts = !call.json_body.empty();
  std::string text = (posts ? "POST " : "GET ") + request_target(base, call) + " HTTP/1.1\r\n";
  const auto add = [&](const std::string& name, const std::string& value) {
    if (value.find_first_of("\r\n") != std::string::npos) {
      throw InputError("the token or the ETag holds a line break");
    }
    text += name + ": " + value + "\r\n";
  };
  add("Host", std::string(base.encoded_host_and_port()));
  if (!token.empty()) add("Authorization", "Bearer " + token);
  if (!call.if_none_match.empty()) add("If-None-Match", call.if_none_match);
  if (posts) {
    add("Content-Type", "application/json");
    add("Content-Length", std::to_string(call.json_body.size()));
  }
  return text + "\r\n" + call.json_body;
}

HttpReply read_reply(ByteStream& stream, std::uint64_t max_bytes) {
  http::response_parser<http::string_body> parser;
  parser.body_limit(max_bytes);
  std::string unparsed;
  std::vector<char> chunk(16384);
  while (!parser.is_done()) {
    const std::size_t size = stream.read(chunk);
    error_code error;
    if (size == 0) {
      if (!parser.got_some()) throw std::runtime_error("it closed the connection with no reply");
      parser.put_eof(error);
    }
    unparsed.append(chunk.data(), size);
    while (!error && !unparsed.empty() && !parser.is_done()) {
      unparsed.erase(0, parser.put(asio::buffer(unparsed), error));
    }
    if (error != http::error::need_more) check(error);
    // Beast sets no limit on the line that starts a chunk.
    if (unparsed.size() > chunk.size()) check(http::error::header_limit);
  }
  auto& reply = parser.get();
  return {reply.result_int(), std::move(reply.body()), std::string(reply[http::field::etag])};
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
  try {
    TimedSocket socket(call, url->host_address(), *port);
    const auto encrypted = secure ? server.tls(socket, url->host_address()) : nullptr;
    ByteStream& stream = secure ? *encrypted : socket;
    stream.write(request);
    return read_reply(stream, call.max_reply_bytes);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(server.url + ": " + error.what());
  }
}

HttpReply http_get(const ServerAddress& server, const std::string& path,
                   const std::map<std::string, std::string>& query, double seconds) {
  return http_call(server, {.path = path, .query = query, .seconds = seconds});
}

}  // namespace clsweep
