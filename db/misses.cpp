#include "db/misses.hpp"

#include <cmath>

#include "db/winner_index.hpp"
#include "kernels/fold.hpp"
#include "kernels/notation.hpp"
#include "kernels/versions.hpp"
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

// What one claim takes.
struct Lot {
  StoredMiss whole;
  std::vector<std::string> members;
};

// Costliest first. Whoever cannot fold is of the first release.
std::vector<Lot> lots_of(const std::vector<StoredMiss>& misses, Folding folding) {
  std::vector<Lot> lots;
  std::vector<WorkloadEntry> entries;
  std::vector<const StoredMiss*> listed;
  for (const StoredMiss& miss : misses) {
    const auto problem = known_problem(miss.problem);
    if (problem && folding == Folding::on) {
      entries.push_back({*problem});
      listed.push_back(&miss);
    } else if (!problem || first_release_runs(*problem)) {
      lots.push_back({miss, {miss.problem}});
    }
  }
  for (const auto& [entry, members] : fold(entries)) {
    Lot& lot = lots.emplace_back(Lot{*listed[members.front()]});
    StoredMiss& whole = lot.whole;
    whole.problem = to_string(entry.range());
    whole.cost = 0;
    whole.calls = 0;
    for (const std::size_t i : members) {
      lot.members.push_back(listed[i]->problem);
      whole.cost += listed[i]->cost;
      whole.calls = std::min(whole.calls + listed[i]->calls, max_calls);
      whole.first_at = std::min(whole.first_at, listed[i]->first_at);
      whole.last_at = std::max(whole.last_at, listed[i]->last_at);
      whole.claims = std::min(whole.claims, listed[i]->claims);
    }
  }
  std::ranges::stable_sort(lots, std::greater(), [](const Lot& lot) { return lot.whole.cost; });
  return lots;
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

void forget_miss(Store& store, const std::string& target, const std::string& problem) {
  store.connection().execute("DELETE FROM misses WHERE target = ? AND problem = ?",
                             {target, problem});
}

void forget_misses_before(Store& store, std::int64_t time) {
  store.connection().execute("DELETE FROM misses WHERE last_at < ?", {time});
}

std::vector<StoredMiss> claim_misses(Store& store, const std::string& target, std::int64_t limit,
                                     double lease_seconds, Folding folding) {
  constexpr std::int64_t quick_claims = 2;
  constexpr std::int64_t day = 86400;
  const auto unclaimed = [&](std::int64_t most) {
    return misses_where(store, "target = ? AND claimed_until <= ?", {target, unix_time(), most});
  };
  std::vector<StoredMiss> claimed;
  // An idle daemon asks often, and should not need the write lock for that.
  if (unclaimed(1).empty()) return claimed;
  store.transaction(sqlite::Access::write, [&] {
    for (auto& [miss, members] : lots_of(unclaimed(-1), folding)) {
      if (std::ssize(claimed) == limit) break;
      const auto lease = static_cast<std::int64_t>(std::ceil(lease_seconds));
      miss.claimed_until = unix_time() + (++miss.claims > quick_claims ? day : lease);
      for (const std::string& problem : members) {
        store.connection().execute(
            "UPDATE misses SET claims = claims + 1, claimed_until = ? "
            "WHERE target = ? AND problem = ?",
            {miss.claimed_until, target, problem});
      }
      claimed.push_back(std::move(miss));
    }
  });
  return claimed;
}

}  // namespace clsweep
