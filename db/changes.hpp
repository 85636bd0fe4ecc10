// Tells whoever keeps results in memory what has changed in the database, in any process.
#pragma once

#include "db/store.hpp"

namespace clsweep {

struct Change {
  std::string target;
  std::string problem;  // whose winners changed; empty for the target itself and its failures
};

class ChangeFeed {
 public:
  // What changed since the last call. Nothing if all must be taken as changed: on the first call,
  // after many changes, and after any in a database of format 1.
  std::optional<std::vector<Change>> poll(const Store& store);

 private:
  bool logged_ = false;
  std::int64_t revision_ = -1;
};

}  // namespace clsweep
