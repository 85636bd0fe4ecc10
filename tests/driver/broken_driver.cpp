// A driver that crashes as it is loaded, or hangs if FAULT says "load-hang".
#include <unistd.h>

#include <cstdlib>
#include <string_view>

[[gnu::constructor]] static void on_load() {
  const char* fault = std::getenv("FAULT");
  if (fault != nullptr && std::string_view(fault) == "load-hang") sleep(3600);
  std::abort();
}
