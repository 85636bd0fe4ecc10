#pragma once

#include <condition_variable>
#include <functional>

#include "os/lifetime.hpp"
#include "runtime/server_answers.hpp"

namespace clsweep {

class NoAnswer : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// All that the library and its server say to each other, which a thread does in rounds: it fetches
// answers, then reports misses. The thread starts at the first look-up and keeps this object alive,
// so that nobody has to wait for it. Safe from many threads.
class ServerLink : public os::ExitListener, public std::enable_shared_from_this<ServerLink> {
 public:
  ServerLink(Settings settings, std::function<void()> after_round);

  // The first look-up waits for the first answers, up to the settings' timeout. No other waits.
  std::vector<Choice> choices(const Device& device, const Problem& problem);
  const ServerAnswers& answers_for(const Device& device);
  void count_miss(const Device& device, const Problem& problem);
  [[nodiscard]] std::int64_t edition() const { return edition_; }

  // Waits for a whole new round, and for what follows it. Throws NoAnswer if it fails or is late.
  void catch_up(double seconds);

  // When this returns, `after_round` is not running and never will. The thread reports the last
  // misses and ends.
  void close();
  [[nodiscard]] bool closing() const { return closing_; }
  void before_exit(bool alone) noexcept override;

  // Whether this process is a child of fork(), and the thread its parent's.
  [[nodiscard]] bool inherited() const {
    const int depth = thread_fork_depth_;
    return depth >= 0 && depth != os::fork_depth();
  }

 private:
  using Clock = std::chrono::steady_clock;

  using Calls = std::vector<std::pair<Problem, std::int64_t>>;

  struct Target {
    Device device;
    ServerAnswers answers;
    std::map<Problem, std::int64_t> misses;  // calls since the last report
  };

  // These two need the lock.
  Target& target_for(const Device& device);
  void start_thread();

  std::vector<Target*> targets();
  void work();
  // Returns the bytes of the lists that came.
  std::size_t fetch(bool with_lists);
  void report_misses();
  void report_misses(Target& target);
  // Returns the status.
  [[nodiscard]] unsigned send(const Device& device, const Calls& misses) const;
  [[nodiscard]] HttpReply exchange(HttpCall call) const;

  const Settings settings_;
  std::atomic<int> thread_fork_depth_ = -1;
  std::atomic<bool> closing_ = false;
  std::atomic<std::int64_t> edition_ = 0;

  std::recursive_mutex after_round_mutex_;  // a driver may call exit() in the middle of a build
  std::function<void()> after_round_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, std::unique_ptr<Target>> targets_;
  Clock::time_point first_wait_ends_;
  bool has_fetched_ = false;
  bool has_news_ = false;  // a problem or a miss that the server has not heard of
  bool awaited_at_exit_ = true;
  std::int64_t catch_ups_wanted_ = 0;
  std::int64_t catch_ups_done_ = 0;
  std::string failure_;  // of the last round, if it failed
};

}  // namespace clsweep
