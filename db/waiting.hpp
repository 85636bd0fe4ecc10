// Waiting for a database that another process has locked.
#pragma once

#include <functional>
#include <string>

namespace clsweep::sqlite {

struct LongWait {
  enum class Stage : unsigned char { started, succeeded, given_up };

  Stage stage;
  std::string database;
  double seconds;  // so far, from the first attempt
  double limit_seconds;
};

// Sets the process's one hook, and returns the one that it replaces. The waiting thread calls it
// twice for a wait: once that has lasted a second, and when it ends.
using WaitHook = std::function<void(const LongWait&)>;
WaitHook on_long_wait(WaitHook hook);

// Repeats the attempt while it gives SQLITE_BUSY, and returns its other code. Throws an Error after
// CLSWEEP_DB_WAIT, or if the user interrupts a long wait.
int when_unlocked(const std::string& database, const std::function<int()>& attempt);

}  // namespace clsweep::sqlite
