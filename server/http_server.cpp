#include "server/http_server.hpp"

#include <fmt/core.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/basic_stream.hpp>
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
namespace beast = boost::beast;
using asio::ip::tcp;
using boost::system::error_code;
// Naming the executor spares each operation a type-erased one.
using TimedStream = beast::basic_stream<tcp, asio::io_context::executor_type>;
using Socket = TimedStream::socket_type;

constexpr std::size_t header_read_bytes = 1024;
constexpr std::size_t body_read_bytes = 16 << 10;
constexpr std::size_t max_held_body_bytes = 64 << 20;
constexpr std::int64_t files_for_other_uses = 128;
constexpr std::int64_t refusals_at_once = 64;
constexpr double stopping_seconds = 5;
constexpr auto linger_time = std::chrono::seconds(2);
constexpr auto tick_period = std::chrono::milliseconds(100);

std::chrono::nanoseconds timer_span(double seconds) {
  constexpr double longest = 1e9;  // More could overflow the clock.
  return std::chrono::ceil<std::chrono::nanoseconds>(
      std::chrono::duration<double>(std::min(seconds, longest)));
}

class Connection;

// What the connections share. One thread runs them all, and only tasks run elsewhere.
struct Hub {
  const HttpSettings& settings;
  const HttpHandler& handler;
  HttpStatistics& statistics;
  std::chrono::nanoseconds idle_time = timer_span(settings.idle_seconds);
  std::size_t held_body_bytes = 0;
  std::set<Connection*> connections;
  asio::io_context context{1};
  asio::thread_pool readers{3};
  asio::thread_pool writer{1};
};

// It lives for as long as one of its operations is under way.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Hub& hub, Socket socket) : hub_(hub), stream_(std::move(socket)) {
    hub_.connections.insert(this);
    ++hub_.statistics.connections;
    error_code gone;  // The first read will say so too.
    std::ignore = stream_.socket().set_option(tcp::no_delay(true), gone);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() {
    hold_body(0);
    --hub_.statistics.connections;
    hub_.connections.erase(this);
  }

  void read_request() {
    parser_.emplace();
    if (input_.capacity() > 2 * header_read_bytes) input_.shrink_to_fit();
    stream_.expires_after(hub_.idle_time);  // for all of the headers
    parse();
  }

  void refuse(const HttpError& error) {
    ++hub_.statistics.refusals;
    respond(problem_response(error.status(), error.what()), false);
  }

  void close() {
    stream_.close();
    timer_.cancel();
  }

  [[nodiscard]] bool is_busy() const { return is_busy_; }

 private:
  using Step = void (Connection::*)();

  void hold_body(std::size_t bytes) { hub_.held_body_bytes += bytes - std::exchange(held_, bytes); }

  void read() {
    if (task_) stream_.expires_after(hub_.idle_time);
    stream_.async_read_some(input_.prepare(task_ ? body_read_bytes : header_read_bytes),
                            [self = shared_from_this()](const error_code& error, std::size_t size) {
                              if (error) return;
                              self->input_.commit(size);
                              self->parse();
                            });
  }

  void parse() try {
    while (input_.size() > 0 && !parser_->is_done()) {
      const std::size_t used =
          parser_->feed({static_cast<const char*>(input_.data().data()), input_.size()});
      input_.consume(used);
      if (!task_ && parser_->is_header_done() && !route()) return;
      if (used == 0) break;
    }
    hold_body(parser_->get().body().size());
    if (hub_.held_body_bytes > max_held_body_bytes && held_ > 0) {
      throw HttpError(503, "64 MiB of requests are waiting already");
    }
    if (parser_->is_done()) return start_task();
    read();
  } catch (const HttpError& error) {
    refuse(error);
  }

  // Returns whether to go on with the body. If not, it has begun to write.
  bool route() {
    auto outcome = hub_.handler(parser_->request());
    if (auto* response = std::get_if<HttpResponse>(&outcome)) {
      respond(std::move(*response), parser_->is_done() && parser_->keep_alive());
      return false;
    }
    task_ = std::move(std::get<HttpTask>(outcome));
    parser_->limit_body(task_->max_body_bytes);
    if (!parser_->expects_continue()) return true;
    head_ = "HTTP/1.1 100 Continue\r\n\r\n";
    write(nullptr, &Connection::parse);
    return false;
  }

  void start_task() {
    is_busy_ = true;
    asio::post(task_->writes ? hub_.writer : hub_.readers, [self = shared_from_this()]() mutable {
      HttpResponse response = self->task_->run(self->parser_->get().body());
      auto& context = self->hub_.context;
      asio::post(context, [owner = std::move(self), response = std::move(response)]() mutable {
        owner->respond(std::move(response), owner->parser_->keep_alive());
      });
    });
  }

  void respond(HttpResponse response, bool keep_alive) {
    const bool is_head = parser_ && parser_->get().method() == beast::http::verb::head;
    keep_alive = keep_alive && !response.stream;
    write_head(head_, response, keep_alive);
    if (!is_head) news_ = std::move(response.stream);
    parser_.reset();
    task_.reset();
    hold_body(0);
    write(is_head ? nullptr : std::move(response.body),
          keep_alive ? &Connection::read_request : &Connection::finish);
  }

  // Writes `head_`, and then the body, if there is one.
  void write(SharedText body, Step next) {
    is_busy_ = true;
    const std::array<asio::const_buffer, 2> output{
        asio::buffer(head_), body ? asio::buffer(*body) : asio::const_buffer()};
    // The timeout is on silence, so that a slow client gets all of a long answer.
    const auto before_each_piece = [this](const error_code& error, std::size_t) {
      stream_.expires_after(hub_.idle_time);
      return error ? 0 : std::numeric_limits<std::size_t>::max();
    };
    asio::async_write(stream_, output, before_each_piece,
                      [self = shared_from_this(), kept = std::move(body), next](
                          const error_code& error, std::size_t) {
                        self->is_busy_ = false;
                        self->head_.clear();
                        if (error) return self->close();
                        std::invoke(next, *self);
                      });
  }

  // After the last response, or the start of an event stream.
  void finish() {
    drain();
    if (news_) return await_news();
    hang_up();
  }

  void await_news() { after(tick_period, &Connection::write_news); }

  void write_news() {
    auto news = news_();
    if (!news) return hang_up();
    if (news->empty()) return await_news();
    write(shared(std::move(*news)), &Connection::await_news);
  }

  void hang_up() {
    error_code ignored;
    std::ignore = stream_.socket().shutdown(Socket::shutdown_send, ignored);
    after(linger_time, &Connection::close);
  }

  // Closing with input unread would reset the connection, and the client might lose our answer.
  // This has no timeout, as it also watches for the client's leaving an event stream.
  void drain() {
    input_.clear();
    stream_.socket().async_read_some(
        input_.prepare(body_read_bytes),
        [self = shared_from_this()](const error_code& error, std::size_t) {
          if (error) return self->close();
          self->drain();
        });
  }

  void after(std::chrono::milliseconds pause, Step next) {
    if (!stream_.socket().is_open()) return;
    timer_.expires_after(pause);
    timer_.async_wait([self = shared_from_this(), next](const error_code& error) {
      if (!error) std::invoke(next, *self);
    });
  }

  Hub& hub_;
  TimedStream stream_;
  asio::steady_timer timer_{hub_.context};
  beast::flat_buffer input_;
  std::optional<RequestParser> parser_;
  std::size_t held_ = 0;
  std::optional<HttpTask> task_;
  std::string head_;
  std::function<std::optional<std::string>()> news_;
  bool is_busy_ = false;  // with a task, or with writing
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
    if (excess < 0) return connection->read_request();
    connection->refuse({503, fmt::format("the limit is {} connections", max_connections_)});
    if (excess >= refusals_at_once) connection->close();
  }

  void tick() {
    if (!stop_by_ && hub_.settings.should_stop()) {
      stop_by_ = now() + stopping_seconds;
      acceptor_.close();
    }
    if (stop_by_ &&
        (now() > *stop_by_ || std::ranges::none_of(hub_.connections, &Connection::is_busy))) {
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
