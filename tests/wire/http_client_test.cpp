#include "wire/http_client.hpp"

#include "tests/support/fixtures.hpp"

namespace clsweep {

TEST(HttpClient, RefusesBadAddressesBeforeItConnects) {
  const auto call = [](const ServerAddress& server) {
    return [=] { http_call(server, {.path = "/"}); };
  };
  for (const char* url : {"ftp://127.0.0.1", "http://", "127.0.0.1:99999", "a b"}) {
    EXPECT_THAT(call({url}), fails_with("not an address"));
  }
  EXPECT_THAT(call({"https://127.0.0.1"}), fails_with("needs TLS"));
  EXPECT_THAT(call({"127.0.0.1", "a\r\nb: c"}), fails_with("line break"));
}

}  // namespace clsweep
