#include "server/http_server.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/url/parse.hpp>
#include <optional>
#include <sstream>

#include "os/error.hpp"
#include "os/text.hpp"

namespace clsweep {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::uint32_t max_header_bytes = 8192;
constexpr std::uint64_t max_body_bytes = 65536;
constexpr auto idle_limit = std::chrono::seconds(30);
constexpr auto linger_limit = std::chrono::seconds(1);

HttpResponse response_to(const error_code& error) {
  if (error == http::error::header_limit) {
    return problem_response(431, "Request Header Fields Too Large", "the limit is 8 KiB");
  }
  if (error == http::error::body_limit)
    return problem_response(413, "Content Too Large", "the limit is 64 KiB");
  return problem_response(400, "Bad Request", "not an HTTP request: " + error.message());
}

// NOLINTBEGIN(misc-no-recursion): each step is called back by the event loop, not by the one before
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, const HttpHandler& handler)
      : socket_(std::move(socket)), timer_(socket_.get_executor()), handler_(handler) {}

  void read() {
    auto& parser = parser_.emplace();
    parser.header_limit(max_header_bytes);
    parser.body_limit(max_body_bytes);
    close_after(idle_limit);
    http::async_read(socket_, buffer_, parser,
                     [self = shared_from_this(), &parser](const error_code& error, std::size_t) {
                       if (!error) {
                         self->answer(parser.get());
                       } else if (error != http::error::end_of_stream && self->socket_.is_open()) {
                         self->write(response_to(error), false, true);
                       }
                     });
  }

 private:
  void close_after(std::chrono::seconds limit) {
    timer_.expires_after(limit);
    timer_.async_wait([weak = weak_from_this()](error_code error) {
      if (const auto self = weak.lock(); self && !error) self->socket_.close();
    });
  }

  void answer(const http::request<http::string_body>& message) {
    HttpRequest request{std::string(message.method_string()), std::string(message.target())};
    for (const auto& field : message) {
      request.headers[lower_case(std::string(field.name_string()))] = std::string(field.value());
    }
    write(handler_(request), message.keep_alive(), message.method() != http::verb::head);
  }

  void write(HttpResponse response, bool keep_alive, bool with_body) {
    response_ = {};
    response_.result(response.status);
    for (const auto& [name, value] : response.headers) response_.set(name, value);
    response_.set("X-Content-Type-Options", "nosniff");
    response_.keep_alive(keep_alive);
    if (response.status != 304) response_.content_length(response.body.size());
    if (with_body) response_.body() = std::move(response.body);
    http::async_write(socket_, response_,
                      [self = shared_from_this(), keep_alive](error_code error, std::size_t) {
                        if (error) return;
                        if (keep_alive) return self->read();
                        if (self->socket_.shutdown(tcp::socket::shutdown_send, error)) return;
                        self->close_after(linger_limit);
                        self->drain();
                      });
  }

  // Closing with input unread would reset the connection, and the client might lose our answer.
  void drain() {
    socket_.async_read_some(buffer_.prepare(max_header_bytes),
                            [self = shared_from_this()](const error_code& error, std::size_t) {
                              if (!error) self->drain();
                            });
  }

  tcp::socket socket_;
  asio::steady_timer timer_;
  const HttpHandler& handler_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
};

void accept_next(tcp::acceptor& acceptor, asio::steady_timer& pause, const HttpHandler& handler) {
  acceptor.async_accept([&](const error_code& error, tcp::socket socket) {
    if (!error) std::make_shared<Connection>(std::move(socket), handler)->read();
    // Out of file descriptors, trying again at once would only spin.
    pause.expires_after(std::chrono::milliseconds(error ? 50 : 0));
    pause.async_wait([&](const error_code&) { accept_next(acceptor, pause, handler); });
  });
}
// NOLINTEND(misc-no-recursion)

}  // namespace

ListenAddress parse_listen_address(const std::string& text) {
  const auto authority = boost::urls::parse_authority(text);
  const auto port = authority ? to_number<std::uint16_t>(authority->port()) : std::nullopt;
  if (!port || authority->host_address().empty()) {
    throw InputError("--listen '" + text + "' must be HOST:PORT, such as 127.0.0.1:8737");
  }
  return {authority->host_address(), *port};
}

bool is_loopback(const std::string& host) {
  error_code error;
  const auto address = asio::ip::make_address(host, error);
  return error ? lower_case(host) == "localhost" : address.is_loopback();
}

void serve_http(const ListenAddress& address, const HttpHandler& handler,
                const std::function<void(const std::string&)>& on_listening) {
  asio::io_context context(1);
  tcp::acceptor acceptor(context);
  const std::string port = std::to_string(address.port);
  try {
    acceptor = tcp::acceptor(
        context, tcp::resolver(context).resolve(address.host, port).begin()->endpoint());
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error("cannot listen on " + address.host + ":" + port + ": " +
                             error.code().message());
  }
  asio::signal_set signals(context, SIGINT, SIGTERM);
  signals.async_wait([&](const error_code&, int) { context.stop(); });
  asio::steady_timer pause(context);
  accept_next(acceptor, pause, handler);
  on_listening((std::ostringstream() << "http://" << acceptor.local_endpoint()).str());
  context.run();
}

}  // namespace clsweep
