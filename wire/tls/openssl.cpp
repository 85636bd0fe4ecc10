#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <stdexcept>

#include "wire/tls/tls.hpp"

namespace clsweep {
namespace {

// OpenSSL works on two buffers in memory, so that the plain stream's deadline holds for it too.
class TlsStream : public ByteStream {
 public:
  TlsStream(ByteStream& plain, const std::string& host) : plain_(plain) {
    require(context_ && SSL_CTX_set_default_verify_paths(context_.get()) == 1 &&
            SSL_CTX_set_min_proto_version(context_.get(), TLS1_2_VERSION) == 1);
    SSL_CTX_set_verify(context_.get(), SSL_VERIFY_PEER, nullptr);
    session_.reset(SSL_new(context_.get()));
    SSL* session = session_.get();
    require(session != nullptr);
    SSL_set_bio(session, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    const bool is_address =
        X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host.c_str()) == 1;
    require(is_address || (SSL_set1_host(session, host.c_str()) == 1 &&
                           SSL_set_tlsext_host_name(session, host.c_str()) == 1));
    require(drive([&] { return SSL_connect(session); }));
  }

  std::size_t read(std::span<char> into) override {
    std::size_t size = 0;
    drive([&] { return SSL_read_ex(session_.get(), into.data(), into.size(), &size); });
    return size;
  }

  void write(std::string_view bytes) override {
    std::size_t size = 0;
    require(drive([&] { return SSL_write_ex(session_.get(), bytes.data(), bytes.size(), &size); }));
  }

 private:
  void require(bool holds) const {
    if (holds) return;
    const long verdict = session_ ? SSL_get_verify_result(session_.get()) : X509_V_OK;
    const char* reason = verdict != X509_V_OK ? X509_verify_cert_error_string(verdict)
                                              : ERR_reason_error_string(ERR_get_error());
    throw std::runtime_error(std::string("TLS failed: ") +
                             (reason != nullptr ? reason : "the connection was closed"));
  }

  // Carries bytes both ways until the step succeeds. Returns false if the connection ends first.
  template <typename Step>
  bool drive(const Step& step) {
    std::array<char, 16384> chunk{};
    while (true) {
      ERR_clear_error();
      const int state = SSL_get_error(session_.get(), step());
      require(state == SSL_ERROR_NONE || state == SSL_ERROR_WANT_READ ||
              state == SSL_ERROR_ZERO_RETURN);
      std::size_t size = 0;
      while (BIO_read_ex(SSL_get_wbio(session_.get()), chunk.data(), chunk.size(), &size) == 1) {
        plain_.write({chunk.data(), size});
      }
      if (state != SSL_ERROR_WANT_READ) return state == SSL_ERROR_NONE;
      size = plain_.read(chunk);
      if (size == 0) return false;
      require(BIO_write_ex(SSL_get_rbio(session_.get()), chunk.data(), size, &size) == 1);
    }
  }

  ByteStream& plain_;
  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context_{SSL_CTX_new(TLS_client_method()),
                                                        SSL_CTX_free};
  std::unique_ptr<SSL, void (*)(SSL*)> session_{nullptr, SSL_free};
};

}  // namespace

TlsLayer tls_layer() {
  return [](ByteStream& plain, const std::string& host) -> std::unique_ptr<ByteStream> {
    return std::make_unique<TlsStream>(plain, host);
  };
}

}  // namespace clsweep
