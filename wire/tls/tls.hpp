#pragma once

#include "wire/byte_stream.hpp"

namespace clsweep {

// Trusts the system's authorities, or those in SSL_CERT_FILE. Null in a build without OpenSSL.
TlsLayer tls_layer();

}  // namespace clsweep
