#pragma once

#include "os/files.hpp"
#include "wire/http_client.hpp"

namespace clsweep {

// An empty address or path turns that feature off.
struct Settings {
  ServerAddress server;
  double server_timeout_seconds = 0.2;
  fs::path database;
  fs::path cache;
  std::uintmax_t max_cache_bytes = default_cache_limit;
  fs::path record;
  bool verbose = false;
  bool builds_in_background = false;
  // Untuned convolutions below this go to the naive family, whose one program takes any geometry.
  double flops_worth_a_build = 0;

  static Settings from_environment();
  void log(const std::string& line) const;
};

// For a variable that the user has set and that cannot be obeyed. An application that was never
// changed has no other way to hear of it.
void complain(const std::string& line);

}  // namespace clsweep
