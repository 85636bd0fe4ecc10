#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "runtime/settings.hpp"
#include "wire/records.hpp"

namespace clsweep {

// What the server last said of one target, in memory and on disk: the list of all its tuned
// problems, and an answer for each other problem that the application has wanted. One thread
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
  [[nodiscard]] bool is_tuned(const std::string& problem) const;

  // Asks about problems that are new, or whose answer the latest list may have changed.
  void fetch_wanted(const Get& get);
  // Returns the bytes that came. Throws unless the answer is sound.
  std::size_t fetch_list(const Get& get);

 private:
  using List = std::map<std::string, std::vector<Choice>>;

  struct Wanted {
    std::string body;
    bool asked = false;
  };

  [[nodiscard]] fs::path saved(const std::string& problem) const;
  [[nodiscard]] std::vector<Choice> answer_in(const std::string& body,
                                              const std::string& problem) const;
  [[nodiscard]] List list_in(std::string_view body) const;
  void ask_again();

  const Settings& settings_;
  std::string target_;
  std::string kernels_;  // so that a daemon of another release chooses for this library's
  std::atomic<std::int64_t>& edition_;
  ShelfWriter shelf_;
  std::string list_etag_;
  std::string list_hash_;

  mutable std::mutex mutex_;
  List list_;
  std::map<std::string, Wanted> wanted_;
};

}  // namespace clsweep
