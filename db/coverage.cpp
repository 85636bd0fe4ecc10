#include "db/coverage.hpp"

namespace clsweep {
namespace {

// Of a group of winners. Its value is kernel_list().
const std::string any_is_fresh = "max(instr(?, ',' || family || ' ' || family_hash || ',')) > 0";

std::string kernel_list(const Families& families) {
  std::string list = ",";
  for (const auto& family : families) list += family->name() + ' ' + family->hash() + ',';
  return list;
}

}  // namespace

std::map<std::string, Coverage> coverage_of(const Store& store, const Families& families) {
  std::map<std::string, Coverage> all;
  store.connection().query(
      "SELECT target, sum(fresh), sum(NOT fresh), max(at) FROM (SELECT target, " + any_is_fresh +
          " AS fresh, max(at) AS at FROM winners GROUP BY target, problem) GROUP BY target",
      {kernel_list(families)}, [&](const sqlite::Row& row) {
        all[row.text(0)] = {row.integer(1), row.integer(2), 0, row.integer(3)};
      });
  if (store.has_format(2)) {
    store.connection().query(
        "SELECT target, count(*) FROM misses GROUP BY target", {},
        [&](const sqlite::Row& row) { all[row.text(0)].misses = row.integer(1); });
  }
  return all;
}

std::vector<std::string> stale_problems(const Store& store, const Families& families,
                                        const std::string& target, std::int64_t limit) {
  std::vector<std::string> problems;
  store.connection().query(
      "SELECT problem FROM winners WHERE target = ? GROUP BY problem HAVING NOT " + any_is_fresh +
          " ORDER BY problem LIMIT ?",
      {target, kernel_list(families), limit},
      [&](const sqlite::Row& row) { problems.push_back(row.text(0)); });
  return problems;
}

}  // namespace clsweep
