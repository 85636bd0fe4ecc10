#include "db/summaries.hpp"

namespace clsweep {
namespace {

std::vector<std::string> first_column(const Store& store, const std::string& sql,
                                      const sqlite::Values& values) {
  std::vector<std::string> texts;
  store.connection().query(sql, values,
                           [&](const sqlite::Row& row) { texts.push_back(row.text(0)); });
  return texts;
}

// The row starts with the five columns of its key.
std::optional<Trial> trial_named_in(const Store& store, const sqlite::Row& row) {
  return store.find_trial({row.text(0), row.text(1), row.text(2), row.text(3), config_in(row, 4)});
}

}  // namespace

std::vector<std::string> latest_problems(const Store& store, const std::string& target,
                                         std::int64_t limit) {
  return first_column(store,
                      "SELECT problem FROM winners WHERE target = ? GROUP BY problem "
                      "ORDER BY max(at) DESC LIMIT ?",
                      {target, limit});
}

std::vector<std::string> latest_shared_problems(const Store& store, const std::string& target,
                                                const std::string& other, std::int64_t limit) {
  return first_column(
      store,
      "SELECT problem FROM winners AS own WHERE target = ? GROUP BY problem "
      "HAVING EXISTS (SELECT 1 FROM winners WHERE target = ? AND problem = own.problem) "
      "ORDER BY max(at) DESC LIMIT ?",
      {target, other, limit});
}

std::vector<std::string> problems_containing(const Store& store, const std::string& target,
                                             const std::vector<std::string>& words,
                                             const std::string& after, std::int64_t limit) {
  std::string sql = "SELECT DISTINCT problem FROM winners WHERE target = ? AND problem > ?";
  sqlite::Values values{target, after};
  for (const std::string& word : words) {
    sql += " AND instr(problem, ?)";
    values.emplace_back(word);
  }
  values.emplace_back(limit);
  return first_column(store, sql + " ORDER BY problem LIMIT ?", values);
}

std::vector<TrialMark> trial_marks(const Store& store, const std::string& target,
                                   const std::string& problem) {
  std::vector<TrialMark> marks;
  store.connection().query(
      "SELECT family, family_hash, outcome, time_us FROM trials WHERE target = ? AND problem = ? "
      "ORDER BY at",
      {target, problem}, [&](const sqlite::Row& row) {
        const Outcome outcome = outcome_names.find(row.text(2)).value_or(Outcome::crashed);
        marks.push_back(
            {row.text(0), row.text(1), outcome, outcome == Outcome::ok ? row.real(3) : 0});
      });
  return marks;
}

// In this query and the next, SQLite takes the bare columns from the row with the extreme value.
std::vector<Trial> fastest_trials(const Store& store, const std::string& target,
                                  const std::string& problem) {
  std::vector<Trial> trials;
  store.connection().query(
      "SELECT target, problem, family, family_hash, config, min(time_us) AS least FROM trials "
      "WHERE target = ? AND problem = ? AND outcome = 'ok' AND time_us > 0 "
      "GROUP BY family, family_hash ORDER BY least",
      {target, problem}, [&](const sqlite::Row& row) {
        if (auto trial = trial_named_in(store, row)) trials.push_back(std::move(*trial));
      });
  return trials;
}

std::vector<FailureGroup> failure_groups(const Store& store, const std::string& target,
                                         const std::string& problem, std::int64_t limit) {
  std::vector<FailureGroup> groups;
  store.connection().query(
      "SELECT target, problem, family, family_hash, config, count(*) AS size, max(at) AS last "
      "FROM trials WHERE target = ? AND problem = ? "
      "AND outcome NOT IN ('started', 'ok', 'slow', 'skipped') "
      "GROUP BY family, outcome, message ORDER BY size DESC, last DESC LIMIT ?",
      {target, problem, limit}, [&](const sqlite::Row& row) {
        if (auto trial = trial_named_in(store, row))
          groups.push_back({std::move(*trial), row.integer(5)});
      });
  return groups;
}

}  // namespace clsweep
