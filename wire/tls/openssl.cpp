#include <openssl/x509v3.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <stdexcept>

#include "wire/sync_stream.hpp"
#include "wire/tls/tls.hpp"

namespace clsweep {
namespace {

namespace ssl = boost::asio::ssl;

// Asio's TLS wants an executor of the stream beneath it, though waiting calls never use that.
class PlainLayer : public SyncStream {
 public:
  using lowest_layer_type = PlainLayer;
  using executor_type = boost::asio::io_context::executor_type;
  using SyncStream::SyncStream;

  PlainLayer& lowest_layer() { return *this; }
  executor_type get_executor() { return idle_.get_executor(); }

 private:
  boost::asio::io_context idle_;
};

ssl::context verifying_context() {
  ssl::context context(ssl::context::tls_client);
  context.set_options(ssl::context::no_sslv3 | ssl::context::no_tlsv1 | ssl::context::no_tlsv1_1);
  context.set_default_verify_paths();
  context.set_verify_mode(ssl::verify_peer);
  return context;
}

// All bytes pass through the plain stream, so its deadline holds here too.
class TlsStream : public ByteStream {
 public:
  TlsStream(ByteStream& plain, const std::string& host) : stream_(plain, context_) {
    SSL* session = stream_.native_handle();
    const bool is_address =
        X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host.c_str()) == 1;
    if (!is_address && (SSL_set1_host(session, host.c_str()) != 1 ||
                        SSL_set_tlsext_host_name(session, host.c_str()) != 1)) {
      throw std::runtime_error("TLS failed: it cannot check that host name");
    }
    boost::system::error_code error;
    std::ignore = stream_.handshake(ssl::stream_base::client, error);
    require_success(error);
  }

  std::size_t read(std::span<char> into) override {
    boost::system::error_code error;
    const std::size_t size =
        stream_.read_some(boost::asio::buffer(into.data(), into.size()), error);
    if (!is_end(error)) require_success(error);
    return size;
  }

  void write(std::string_view bytes) override {
    boost::system::error_code error;
    boost::asio::write(stream_, boost::asio::buffer(bytes), error);
    require_success(error);
  }

 private:
  static bool is_end(const boost::system::error_code& error) {
    return error == boost::asio::error::eof || error == ssl::error::stream_truncated;
  }

  void require_success(const boost::system::error_code& error) {
    if (!error) return;
    const long verdict = SSL_get_verify_result(stream_.native_handle());
    std::string reason = is_end(error) ? "the connection was closed" : error.message();
    if (verdict != X509_V_OK) reason = X509_verify_cert_error_string(verdict);
    throw std::runtime_error("TLS failed: " + reason);
  }

  ssl::context context_ = verifying_context();
  ssl::stream<PlainLayer> stream_;
};

}  // namespace

TlsLayer tls_layer() {
  return [](ByteStream& plain, const std::string& host) -> std::unique_ptr<ByteStream> {
    return std::make_unique<TlsStream>(plain, host);
  };
}

}  // namespace clsweep
