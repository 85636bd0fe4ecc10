#include "wire/tls/tls.hpp"

namespace clsweep {

TlsLayer tls_layer() { return nullptr; }

}  // namespace clsweep
