// Takes out of a file whatever tells whose machine it came from.
#pragma once

#include "wire/json.hpp"
#include "worker/installation.hpp"

namespace clsweep {

class Anonymiser {
 public:
  // A folder need only be named if its path may hold a space.
  Anonymiser(const std::vector<std::string>& names, const std::vector<std::string>& folders);
  static Anonymiser for_this_machine(const Installation& installation);

  // With each name masked, and each path cut to its last part.
  [[nodiscard]] std::string cleaned(std::string text) const;
  // Of an export: every text but clsweep's own words. Hosts and the cards' addresses go whole.
  void clean(json::value& value) const;

 private:
  // Both in lower case, the longest first.
  std::vector<std::string> names_;
  std::vector<std::string> folders_;
};

}  // namespace clsweep
