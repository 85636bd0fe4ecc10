#pragma once

#include <map>
#include <mutex>

#include "os/files.hpp"
#include "wire/http_client.hpp"
#include "wire/records.hpp"

namespace clsweep {

// An empty address or path turns that source off.
struct Settings {
  ServerAddress server;
  double server_timeout_seconds = 0.2;
  fs::path database;
  fs::path cache;
  bool verbose = false;

  static Settings from_environment();
  void log(const std::string& line) const;
};

// Finds the configs for a problem: at the server, else in its saved answers; in the database; and
// in the defaults. A source that fails costs only speed. Safe from many threads.
class Chooser {
 public:
  explicit Chooser(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] const Settings& settings() const { return settings_; }

  // Closest match first. Sources are asked once for each problem, and again after forget().
  std::vector<Choice> choices(const Device& device, const Problem& problem);
  void forget(const Device& device, const Problem& problem);

 private:
  std::vector<Choice> from_server(const Device& device, const Problem& problem);
  [[nodiscard]] std::vector<Choice> from_database(const Device& device,
                                                  const Problem& problem) const;

  Settings settings_;
  std::mutex mutex_;
  std::map<std::pair<std::string, Problem>, std::vector<Choice>> known_;
  double server_rests_until_ = 0;
};

}  // namespace clsweep
