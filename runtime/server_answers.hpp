#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "db/lineup.hpp"
#include "runtime/settings.hpp"

namespace clsweep {

// The status with which the first release's daemon refuses the key const. It is asked again
// without.
inline constexpr unsigned unknown_key = 400;

// What the server last said of one target, in memory and on disk: the lists of its tuned problems
// and ranges, and an answer for each other problem that the application has wanted. One thread
// fetches, and any may look up; only the fetching waits for the network.
class ServerAnswers {
 public:
  using Get = std::function<HttpReply(HttpCall)>;

  // `edition` is counted up at each change.
  ServerAnswers(const Settings& settings, std::string target, std::atomic<std::int64_t>& edition);

  struct Found {
    std::vector<Choice> choices;  // unchecked, and empty if there is no answer yet
    bool is_new;                  // whether the server has yet to be asked
  };

  Found look_up(const Problem& problem);
  [[nodiscard]] bool is_tuned(const Problem& problem) const;
  void add_to(Lineup& lineup) const;

  // Asks about problems that are new, or whose answer the latest lists may have changed.
  void fetch_wanted(const Get& get);
  // Returns the bytes that came. Throws unless the answers are sound.
  std::size_t fetch_lists(const Get& get);

 private:
  // A route's reply that is fetched again only when it has changed.
  struct Polled {
    const char* path;
    const char* saved_as;  // in the place of a problem
    void (ServerAnswers::*take)(std::string_view body);
    std::string etag;
    std::string hash;
  };

  struct Wanted {
    std::string body;
    bool asked = false;
  };

  [[nodiscard]] fs::path saved(const std::string& problem) const;
  [[nodiscard]] std::vector<Choice> answer_in(const std::string& body,
                                              const Problem& problem) const;
  // These two need the lock. Each gives nothing if the lists say nothing.
  [[nodiscard]] std::vector<Choice> tuned_choices(const Problem& problem) const;
  [[nodiscard]] std::vector<Choice> winners_of_a_twin(const Problem& problem) const;

  void take_problems(std::string_view body);
  void take_ranges(std::string_view body);
  void load(Polled& list);
  HttpReply fetch(Polled& list, const Get& get);
  void ask_again();

  const Settings& settings_;
  std::string target_;
  std::string kernels_;  // so that a daemon of another release chooses for this library's
  std::atomic<std::int64_t>& edition_;
  ShelfWriter shelf_;
  Polled list_of_problems_{"/v1/configs", "", &ServerAnswers::take_problems};
  Polled list_of_ranges_{"/v1/ranges", "ranges", &ServerAnswers::take_ranges};

  mutable std::mutex mutex_;
  std::map<Problem, std::vector<Choice>> problems_;
  std::map<Problem, std::vector<Stretch>> parts_;  // of ranges, each at the smallest of all sizes
  std::optional<std::set<std::string>> trusted_;   // nothing until the server has said
  std::map<Problem, Wanted> wanted_;
};

}  // namespace clsweep
