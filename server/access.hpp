#pragma once

#include <set>

#include "server/messages.hpp"

namespace clsweep {

bool is_loopback(const std::string& host);

// Who may ask what. Its checks throw an HttpError.
struct AccessRules {
  std::string token;
  bool open_reads = false;
  std::set<std::string> host_names;  // in lower case; open reads may use them

  void check(const HttpRequest& request) const;
  // For the dashboard's files, which hold no results and must load before a token can be typed.
  void check_public(const HttpRequest& request) const;
};

}  // namespace clsweep
