// The seam between the HTTP client and TLS, which keeps OpenSSL out of libclsweep.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace clsweep {

// A connection. Both calls wait, and throw a runtime_error if it fails.
class ByteStream {
 public:
  ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  // How many bytes came; 0 at the end.
  virtual std::size_t read(std::span<char> into) = 0;
  virtual void write(std::string_view bytes) = 0;
};

// Shakes hands over `plain`, and checks that the other side is `host`.
using TlsLayer = std::unique_ptr<ByteStream> (*)(ByteStream& plain, const std::string& host);

}  // namespace clsweep
