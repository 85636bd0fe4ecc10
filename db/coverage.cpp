#include "db/coverage.hpp"

namespace clsweep {

std::map<std::string, Coverage> coverage_of(const Store& store, const Families& families) {
  std::string current = ",";
  for (const auto& family : families) current += family->name() + ' ' + family->hash() + ',';
  std::map<std::string, Coverage> all;
  store.connection().query(
      "SELECT target, sum(fresh), sum(NOT fresh), max(at) FROM ("
      "  SELECT target, max(instr(?, ',' || family || ' ' || family_hash || ',')) > 0 AS fresh, "
      "  max(at) AS at FROM winners GROUP BY target, problem) GROUP BY target",
      {current}, [&](const sqlite::Row& row) {
        all[row.text(0)] = {row.integer(1), row.integer(2), 0, row.integer(3)};
      });
  if (store.has_format(2)) {
    store.connection().query(
        "SELECT target, count(*) FROM misses GROUP BY target", {},
        [&](const sqlite::Row& row) { all[row.text(0)].misses = row.integer(1); });
  }
  return all;
}

}  // namespace clsweep
