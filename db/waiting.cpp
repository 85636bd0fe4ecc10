#include "db/waiting.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <mutex>
#include <thread>
#include <utility>

#include "db/sqlite.hpp"
#include "os/clock.hpp"
#include "os/quantity.hpp"
#include "os/system.hpp"

namespace clsweep::sqlite {
namespace {

constexpr double long_wait_seconds = 1;
constexpr double usual_wait_limit = 30;

std::mutex hook_mutex;
WaitHook wait_hook;

void tell_hook(const LongWait& wait) {
  std::unique_lock lock(hook_mutex);
  const WaitHook hook = wait_hook;
  lock.unlock();
  if (hook) hook(wait);
}

double wait_limit() {
  const auto given = os::environment("CLSWEEP_DB_WAIT");
  if (!given) return usual_wait_limit;
  if (const auto seconds = parse_seconds(*given)) return *seconds;
  throw InputError(fmt::format("CLSWEEP_DB_WAIT '{}' must be a time, such as 30s or 5m", *given));
}

// A reader that may not write cannot rebuild the log's index, which a new writer is about to do.
bool is_locked(int code) {
  return ((code & 0xff) == SQLITE_BUSY && code != SQLITE_BUSY_SNAPSHOT) ||
         code == SQLITE_READONLY_RECOVERY;
}

}  // namespace

WaitHook on_long_wait(WaitHook hook) {
  const std::lock_guard lock(hook_mutex);
  return std::exchange(wait_hook, std::move(hook));
}

int when_unlocked(const std::string& database, const std::function<int()>& attempt) {
  using Stage = LongWait::Stage;
  int code = attempt();
  if (!is_locked(code)) return code;
  const double start = now();
  const double limit = wait_limit();
  bool announced = false;
  for (int pause_ms = 1; is_locked(code); pause_ms = std::min(2 * pause_ms, 8)) {
    const double waited = now() - start;
    if (waited >= long_wait_seconds && !std::exchange(announced, true))
      tell_hook({Stage::started, database, waited, limit});
    if (waited >= limit || (announced && os::interrupted())) {
      if (announced) tell_hook({Stage::given_up, database, waited, limit});
      throw Error(
          SQLITE_BUSY,
          fmt::format("{} is still locked by another process after {:.1f} s. Try again when "
                      "that has finished, or allow longer with CLSWEEP_DB_WAIT",
                      database, waited));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
    code = attempt();
  }
  if (announced) tell_hook({Stage::succeeded, database, now() - start, limit});
  return code;
}

}  // namespace clsweep::sqlite
