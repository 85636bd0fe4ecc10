#include "db/coverage.hpp"

namespace clsweep {
namespace {

// SQL that asks whether any of a group of winners is of today's kernels. It adds its values.
std::string any_is_fresh(const Families& families, sqlite::Values& values) {
  std::string places;
  for (const auto& family : families) {
    places += places.empty() ? "?" : ", ?";
    values.emplace_back(family->name() + ' ' + family->hash());
  }
  return "max(family || ' ' || family_hash IN (" + places + "))";
}

}  // namespace

std::map<std::string, Coverage> coverage_of(const Store& store, const Families& families) {
  std::map<std::string, Coverage> all;
  sqlite::Values kernels;
  const std::string fresh = any_is_fresh(families, kernels);
  store.connection().query(
      "SELECT target, sum(fresh), sum(NOT fresh), max(at) FROM (SELECT target, " + fresh +
          " AS fresh, max(at) AS at FROM winners GROUP BY target, problem) GROUP BY target",
      kernels, [&](const sqlite::Row& row) {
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
  sqlite::Values values{target};
  const std::string fresh = any_is_fresh(families, values);
  values.emplace_back(limit);
  store.connection().query(
      "SELECT problem FROM winners WHERE target = ? GROUP BY problem HAVING NOT " + fresh +
          " ORDER BY problem LIMIT ?",
      values, [&](const sqlite::Row& row) { problems.push_back(row.text(0)); });
  return problems;
}

}  // namespace clsweep
