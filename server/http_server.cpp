#include "server/http_server.hpp"

#include <fmt/core.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/url/parse.hpp>
#include <set>
#include <sstream>

#include "os/clock.hpp"
#include "os/error.hpp"
#include "os/system.hpp"
#include "os/text.hpp"
#include "server/http_codec.hpp"

namespace clsweep {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;

constexpr std::size_t header_read_bytes = 1024;
constexpr std::size_t body_read_bytes = 16 << 10;
constexpr std::size_t max_held_body_bytes = 64 << 20;
constexpr std::int64_t files_for_other_uses = 128;
constexpr std::int64_t refusals_at_once = 64;
constexpr double linger_seconds = 2;
constexpr double stopping_seconds = 5;
constexpr auto tick_period = std::chrono::milliseconds(100);

class Connection;

// What the connections share. One thread runs them all, and only tasks run elsewhere.
struct Hub {
  const HttpSettings& settings;
  const HttpHandler& handler;
  HttpStatistics& statistics;
  double time = now();  // as of the last tick
  std::size_t held_body_bytes = 0;
  std::set<Connection*> connections;
  asio::io_context context{1};
  asio::thread_pool readers{3};
  asio::thread_pool writer{1};
};

// NOLINTBEGIN(misc-no-recursion): each step is called back by the event loop, not by the one before
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Hub& hub, Socket socket) : hub_(hub), socket_(std::move(socket)) {
    hub_.connections.insert(this);
    ++hub_.statistics.connections;
    error_code gone;  // The first read will say so too.
    std::ignore = socket_.non_blocking(true, gone);
    std::ignore = socket_.set_option(tcp::no_delay(true), gone);
    expect_request();
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() {
    hold_body(0);
    --hub_.statistics.connections;
    hub_.connections.erase(this);
  }

  // Answers the requests that have come, as far as it can without waiting.
  void advance() {
    try {
      while (parse()) {
        if (task_) return start_task();
        if (!flush()) return;
        expect_request();
      }
      read();
    } catch (const HttpError& error) {
      refuse(error);
    }
  }

  void refuse(const HttpError& error) {
    ++hub_.statistics.refusals;
    prepare(problem_response(error.status(), error.what()), false);
    flush();
  }

  void tick() {
    if (!in_task_ && hub_.time > deadline_) return close();
    if (!stream_ || is_writing()) return;
    auto news = stream_();
    if (!news) return hang_up();
    output_ = {asio::const_buffer(), asio::buffer(*(body_ = shared(std::move(*news))))};
    flush();
  }

  void close() {
    error_code ignored;
    std::ignore = socket_.close(ignored);
    stream_ = nullptr;
    output_ = {};
  }

  [[nodiscard]] bool is_busy() const { return in_task_ || is_writing(); }

 private:
  [[nodiscard]] bool is_writing() const { return asio::buffer_size(output_) > 0; }
  void allow(double seconds) { deadline_ = hub_.time + seconds; }

  void expect_request() {
    parser_.emplace();
    task_.reset();
    if (input_.capacity() > 2 * header_read_bytes) input_.shrink_to_fit();
    allow(hub_.settings.idle_seconds);
  }

  void hold_body(std::size_t bytes) { hub_.held_body_bytes += bytes - std::exchange(held_, bytes); }

  void read() {
    socket_.async_read_some(input_.prepare(task_ ? body_read_bytes : header_read_bytes),
                            [self = shared_from_this()](const error_code& error, std::size_t size) {
                              if (error) return;
                              self->input_.commit(size);
                              self->advance();
                            });
  }

  // Returns whether a response has been prepared, or a task has all of its body.
  bool parse() {
    while (input_.size() > 0) {
      const auto used =
          parser_->feed({static_cast<const char*>(input_.data().data()), input_.size()});
      input_.consume(used);
      if (task_) {
        allow(hub_.settings.idle_seconds);
        hold_body(parser_->body.size());
        if (hub_.held_body_bytes > max_held_body_bytes) {
          throw HttpError(503, "64 MiB of requests are waiting already");
        }
      } else if (parser_->is_header_done() && dispatch()) {
        return true;
      }
      if (parser_->is_done()) return true;
      if (used == 0) break;
    }
    return false;
  }

  // Returns whether the headers were enough for a response.
  bool dispatch() {
    auto outcome = hub_.handler(parser_->request);
    if (auto* response = std::get_if<HttpResponse>(&outcome)) {
      prepare(std::move(*response), parser_->is_done() && parser_->keep_alive());
      return true;
    }
    task_ = std::move(std::get<HttpTask>(outcome));
    parser_->limit_body(task_->max_body_bytes);
    if (parser_->expects_continue && !parser_->is_done()) {
      error_code ignored;  // A client that does not get it sends its body a little later.
      socket_.write_some(asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")), ignored);
    }
    return false;
  }

  void start_task() {
    in_task_ = true;
    asio::post(task_->writes ? hub_.writer : hub_.readers, [self = shared_from_this()]() mutable {
      HttpResponse response = self->task_->run(self->parser_->body);
      auto& context = self->hub_.context;
      asio::post(context, [owner = std::move(self), response = std::move(response)]() mutable {
        owner->in_task_ = false;
        owner->prepare(std::move(response), owner->parser_->keep_alive());
        owner->resume_writing();
      });
    });
  }

  void prepare(HttpResponse response, bool keep_alive) {
    const bool with_body = parser_->request.method != "HEAD" && response.body;
    keep_alive_ = keep_alive && !response.stream;
    write_head(head_, response, keep_alive_);
    body_ = std::move(response.body);
    if (with_body) stream_ = std::move(response.stream);
    output_ = {asio::buffer(head_), with_body ? asio::buffer(*body_) : asio::const_buffer()};
    if (held_ > 0) std::string().swap(parser_->body);
    hold_body(0);
    if (stream_) drain();
  }

  // Returns whether all is written and the next request may follow. If not, it sees to the rest.
  bool flush() {
    error_code error;
    std::size_t written = is_writing() ? socket_.write_some(output_, error) : 0;
    if (error && error != asio::error::would_block) {
      close();
      return false;
    }
    allow(hub_.settings.idle_seconds);
    for (asio::const_buffer& part : output_) {
      const std::size_t share = std::min(written, part.size());
      part += share;
      written -= share;
    }
    if (is_writing()) {
      socket_.async_wait(Socket::wait_write, [self = shared_from_this()](const error_code& failed) {
        if (!failed) self->resume_writing();
      });
      return false;
    }
    body_.reset();
    if (!keep_alive_ && !stream_) {
      hang_up();
      drain();
    }
    return keep_alive_;
  }

  void resume_writing() {
    if (!flush()) return;
    expect_request();
    advance();
  }

  void hang_up() {
    error_code ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
    stream_ = nullptr;
    allow(linger_seconds);
  }

  // Closing with input unread would reset the connection, and the client might lose our answer.
  void drain() {
    input_.clear();
    socket_.async_read_some(input_.prepare(body_read_bytes),
                            [self = shared_from_this()](const error_code& error, std::size_t) {
                              if (!error) self->drain();
                            });
  }

  Hub& hub_;
  Socket socket_;
  double deadline_ = 0;
  boost::beast::flat_buffer input_;
  std::optional<RequestParser> parser_;
  std::size_t held_ = 0;
  std::optional<HttpTask> task_;
  bool in_task_ = false;
  std::string head_;
  SharedText body_;
  std::array<asio::const_buffer, 2> output_;
  std::function<std::optional<std::string>()> stream_;
  bool keep_alive_ = false;
};

class Listener {
 public:
  explicit Listener(Hub& hub)
      : hub_(hub),
        max_connections_(os::allow_open_files(hub.settings.max_connections + spare_files) -
                         spare_files) {
    const auto& [host, number] = hub.settings.address;
    const std::string port = std::to_string(number);
    try {
      acceptor_ = tcp::acceptor(hub.context,
                                tcp::resolver(hub.context).resolve(host, port).begin()->endpoint());
    } catch (const boost::system::system_error& error) {
      throw std::runtime_error("cannot listen on " + host + ":" + port + ": " +
                               error.code().message());
    }
    hub.settings.on_listening(
        (std::ostringstream() << "http://" << acceptor_.local_endpoint()).str());
    tick();
  }

 private:
  static constexpr std::int64_t spare_files = files_for_other_uses + refusals_at_once;

  void accept() {
    accepting_ = true;
    acceptor_.async_accept(hub_.context, [this](const error_code& error, Socket socket) {
      // Out of file descriptors, trying again at once would only spin. The next tick does.
      accepting_ = false;
      if (error) return;
      admit(std::move(socket));
      accept();
    });
  }

  void admit(Socket socket) {
    const std::int64_t excess =
        std::ssize(hub_.connections) - std::max<std::int64_t>(max_connections_, 1);
    const auto connection = std::make_shared<Connection>(hub_, std::move(socket));
    if (excess < 0) return connection->advance();
    connection->refuse({503, fmt::format("the limit is {} connections", max_connections_)});
    if (excess >= refusals_at_once) connection->close();
  }

  void tick() {
    hub_.time = now();
    for (Connection* connection : hub_.connections) connection->tick();
    if (!stop_by_ && hub_.settings.should_stop()) {
      stop_by_ = hub_.time + stopping_seconds;
      acceptor_.close();
    }
    if (stop_by_ &&
        (hub_.time > *stop_by_ || std::ranges::none_of(hub_.connections, &Connection::is_busy))) {
      return hub_.context.stop();
    }
    if (!stop_by_ && !accepting_) accept();
    timer_.expires_after(tick_period);
    timer_.async_wait([this](const error_code&) { tick(); });
  }

  Hub& hub_;
  std::int64_t max_connections_;
  tcp::acceptor acceptor_{hub_.context};
  asio::steady_timer timer_{hub_.context};
  bool accepting_ = false;
  std::optional<double> stop_by_;
};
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

void serve_http(const HttpSettings& settings, const HttpHandler& handler,
                HttpStatistics& statistics) {
  Hub hub{settings, handler, statistics};
  Listener listener(hub);
  hub.context.run();
}

}  // namespace clsweep
