#include "db/changes.hpp"

#include <utility>

namespace clsweep {

std::optional<std::vector<Change>> ChangeFeed::poll(const Store& store) {
  constexpr std::int64_t max_changes = 5000;
  const sqlite::Connection& database = store.connection();
  std::vector<Change> changes;
  if (logged_) {
    std::int64_t latest = revision_;
    database.query("SELECT * FROM changes WHERE revision > ? ORDER BY revision LIMIT ?",
                   {revision_, max_changes}, [&](const sqlite::Row& row) {
                     latest = row.integer(0);
                     changes.push_back({row.text(1), row.text(2)});
                   });
    revision_ = latest;
    if (std::ssize(changes) < max_changes) return changes;
  } else if (!store.has_format(2)) {
    const std::int64_t version = database.integer("PRAGMA data_version");
    return std::exchange(revision_, version) == version ? std::optional(changes) : std::nullopt;
  }
  logged_ = true;
  revision_ = database.integer("SELECT max(revision) FROM changes");
  return std::nullopt;
}

}  // namespace clsweep
