#include "db/misses.hpp"

#include <cmath>

#include "kernels/notation.hpp"
#include "os/clock.hpp"

namespace clsweep {
namespace {

// The largest count that JavaScript, too, holds exactly.
constexpr std::int64_t max_calls = std::int64_t{1} << 53;

std::vector<StoredMiss> misses_where(const Store& store, const std::string& condition,
                                     const sqlite::Values& values) {
  std::vector<StoredMiss> misses;
  if (!store.has_format(2)) return misses;
  store.connection().query(
      "SELECT *, calls * flops AS cost FROM misses WHERE " + condition +
          " ORDER BY cost DESC LIMIT ?",
      values, [&](const sqlite::Row& row) {
        misses.push_back({row.text(0), row.text(1), row.integer(2), row.real(8), row.integer(4),
                          row.integer(5), row.integer(6), row.integer(7)});
      });
  return misses;
}

}  // namespace

json::object to_json(const StoredMiss& miss) {
  const bool held = miss.claimed_until > unix_time();
  return {{"target", miss.target},
          {"problem", miss.problem},
          {"calls", miss.calls},
          {"cost", miss.cost},
          {"first_at", miss.first_at},
          {"last_at", miss.last_at},
          {"claims", miss.claims},
          {"claimed_until", held ? json::value(miss.claimed_until) : nullptr}};
}

std::vector<StoredMiss> list_misses(const Store& store, const std::optional<std::string>& target,
                                    std::int64_t limit) {
  return target ? misses_where(store, "target = ?", {*target, limit})
                : misses_where(store, "1", {limit});
}

std::int64_t count_misses(const Store& store) {
  return store.has_format(2) ? store.connection().integer("SELECT count(*) FROM misses") : 0;
}

void add_miss(Store& store, const std::string& target, const Problem& problem, std::int64_t calls) {
  store.connection().execute(
      "INSERT INTO misses (target, problem, calls, flops, first_at, last_at) "
      "VALUES (?1, ?2, min(?3, ?6), ?4, ?5, ?5) "
      "ON CONFLICT DO UPDATE SET calls = min(calls + excluded.calls, ?6), last_at = ?5",
      {target, to_string(problem), calls, flops(problem), unix_time(), max_calls});
}

void forget_misses_before(Store& store, std::int64_t time) {
  store.connection().execute("DELETE FROM misses WHERE last_at < ?", {time});
}

std::vector<StoredMiss> claim_misses(Store& store, const std::string& target, std::int64_t limit,
                                     double lease_seconds) {
  constexpr std::int64_t quick_claims = 2;
  constexpr std::int64_t day = 86400;
  const auto unclaimed = [&] {
    return misses_where(store, "target = ? AND claimed_until <= ?", {target, unix_time(), limit});
  };
  // An idle daemon asks often, and should not need the write lock for that.
  std::vector<StoredMiss> misses = unclaimed();
  if (misses.empty()) return misses;
  store.transaction(sqlite::Access::write, [&] {
    misses = unclaimed();
    for (StoredMiss& miss : misses) {
      const auto lease = static_cast<std::int64_t>(std::ceil(lease_seconds));
      miss.claimed_until = unix_time() + (++miss.claims > quick_claims ? day : lease);
      store.connection().execute(
          "UPDATE misses SET claims = ?, claimed_until = ? WHERE target = ? AND problem = ?",
          {miss.claims, miss.claimed_until, target, miss.problem});
    }
  });
  return misses;
}

}  // namespace clsweep
