#pragma once

#include <map>
#include <mutex>

#include "runtime/open_database.hpp"
#include "runtime/recorder.hpp"
#include "runtime/server_link.hpp"

namespace clsweep {

// Finds the configs for a problem: in the server's answers, in the database and in the defaults.
// A source that fails costs only speed. Safe from many threads.
class Chooser {
 public:
  // `on_answers` is called in the background after each exchange with the server.
  Chooser(Settings settings, std::function<void()> on_answers);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  // Null without a server.
  [[nodiscard]] ServerLink* link() const { return link_.get(); }
  // Changes whenever the server's answers do.
  [[nodiscard]] std::int64_t edition() const { return link_ ? link_->edition() : 0; }

  // Closest match first. The database is read once for each problem, and again after forget().
  std::vector<Choice> choices(const Device& device, const Problem& problem);
  void forget(const Device& device, const Problem& problem);
  // For a plan. What it says of smaller problems is read afresh.
  Lineup lineup(const Device& device, const Problem& largest);

  // For the record, and for the server if the config was not tuned for this problem.
  void count_call(const Device& device, const Problem& problem, bool is_tuned) const {
    if (recorder_) recorder_->add(problem);
    if (link_ && !is_tuned) link_->count_miss(device, problem);
  }

 private:
  std::vector<Choice> closest_choices(const Device& device, const Problem& problem);
  std::vector<Choice> local_choices(const Device& device, const Problem& problem);
  // An empty one stands in for a database that cannot be read.
  void read_database(const std::function<void(const Store&)>& work);

  Settings settings_;
  std::shared_ptr<ServerLink> link_;
  std::shared_ptr<Recorder> recorder_;
  std::mutex database_mutex_;
  OpenDatabase database_;
  std::mutex mutex_;
  std::map<std::pair<std::string, Problem>, std::vector<Choice>> local_;
};

}  // namespace clsweep
