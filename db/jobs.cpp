#include "db/jobs.hpp"

#include "os/clock.hpp"

namespace clsweep {
namespace {

using sqlite::Row;

constexpr std::int64_t ended_jobs_kept = 1000;

std::string name_of(JobState state) { return std::string(job_state_names[state]); }

std::vector<Job> jobs_where(const Store& store, const std::string& condition,
                            const sqlite::Values& values) {
  std::vector<Job> jobs;
  if (!store.has_format(2)) return jobs;
  const auto add = [&](const Row& row) {
    const auto maybe = [&](int column) {
      return row.is_null(column) ? std::nullopt : std::optional(row.integer(column));
    };
    jobs.push_back({.id = row.integer(0),
                    .state = job_state_names.find(row.text(1)).value_or(JobState::failed),
                    .message = row.text(2),
                    .created_at = row.integer(3),
                    .started_at = maybe(4),
                    .finished_at = maybe(5),
                    .progress = {row.real(6), row.integer(7), row.integer(8), row.real(9)},
                    .device = row.text(10),
                    .target = row.text(11),
                    .hardware = row.text(12),
                    .for_miss = row.integer(13) != 0,
                    .budget = row.real(14),
                    .evaluations = maybe(15),
                    .title = row.text(16)});
  };
  store.connection().query(
      "SELECT id, state, message, created_at, started_at, finished_at, seconds, evaluated, failed, "
      "speed_up, device, target, hardware, for_miss, budget, evaluations, title FROM jobs WHERE " +
          condition,
      values, add);
  return jobs;
}

std::string stored(const std::vector<std::string>& texts) {
  return to_text(json::array(texts.begin(), texts.end()));
}

std::vector<std::string> texts_in(const std::string& list) {
  const json::value values = parse_json(list);
  std::vector<std::string> texts;
  for (const auto& value : values.as_array()) texts.emplace_back(value.as_string());
  return texts;
}

}  // namespace

json::object to_json(const Job& job) {
  const auto maybe = [](const std::optional<std::int64_t>& number) {
    return number ? json::value(*number) : nullptr;
  };
  return {{"id", job.id},
          {"state", job_state_names[job.state]},
          {"title", job.title},
          {"source", job.for_miss ? "miss" : "request"},
          {"device", job.device},
          {"target", job.target},
          {"budget", job.budget},
          {"evals", maybe(job.evaluations)},
          {"seconds", job.progress.seconds},
          {"evaluated", job.progress.evaluated},
          {"failed", job.progress.failed},
          {"speed_up", job.progress.speed_up},
          {"message", job.message},
          {"created_at", job.created_at},
          {"started_at", maybe(job.started_at)},
          {"finished_at", maybe(job.finished_at)}};
}

std::optional<Job> find_job(const Store& store, std::int64_t id) {
  auto found = jobs_where(store, "id = ?", {id});
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

JobDetails details_of(const Store& store, std::int64_t id) {
  JobDetails details;
  store.connection().query("SELECT id, families, problems, results FROM jobs WHERE id = ?", {id},
                           [&](const Row& row) {
                             details.families = row.decoded(1, texts_in);
                             details.problems = row.decoded(2, texts_in);
                             details.results = row.decoded(3, parse_json).as_array();
                           });
  return details;
}

std::vector<Job> list_jobs(const Store& store, std::optional<JobState> state, std::int64_t limit) {
  if (!state) return jobs_where(store, "1 ORDER BY id DESC LIMIT ?", {limit});
  return jobs_where(store, "state = ? ORDER BY id DESC LIMIT ?", {name_of(*state), limit});
}

std::int64_t count_jobs(const Store& store, JobState state) {
  if (!store.has_format(2)) return 0;
  return store.connection().integer("SELECT count(*) FROM jobs WHERE state = ?", {name_of(state)});
}

double seconds_on_misses(const Store& store, const std::string& hardware, std::int64_t since) {
  double seconds = 0;
  store.connection().query(
      "SELECT total(seconds) FROM jobs WHERE for_miss AND hardware = ? AND finished_at > ?",
      {hardware, since}, [&](const Row& row) { seconds = row.real(0); });
  return seconds;
}

std::int64_t add_job(Store& store, const Job& job, const JobDetails& details) {
  constexpr std::int64_t hour = 3600;
  // The last hour's jobs for misses are the account of the hourly budget.
  store.connection().execute(
      "DELETE FROM jobs WHERE id IN (SELECT id FROM jobs WHERE state NOT IN ('queued', 'running') "
      "ORDER BY id DESC LIMIT -1 OFFSET ?) AND NOT (for_miss AND finished_at > ?)",
      {ended_jobs_kept, unix_time() - hour});
  return store.connection().integer(
      "INSERT INTO jobs (state, created_at, device, target, hardware, for_miss, budget, "
      "evaluations, title, families, problems) VALUES ('queued', ?, ?,?,?, ?,?,?, ?,?,?) "
      "RETURNING id",
      {unix_time(), job.device, job.target, job.hardware, std::int64_t{job.for_miss ? 1 : 0},
       job.budget, job.evaluations ? sqlite::Value(*job.evaluations) : nullptr, job.title,
       stored(details.families), stored(details.problems)});
}

bool set_job_state(Store& store, std::int64_t id, JobState state, const std::string& message) {
  return store.connection().execute(
             "UPDATE jobs SET state = ?2, message = ?3, "
             "started_at = coalesce(started_at, iif(?2 = 'running', ?4, NULL)), "
             "finished_at = iif(?2 IN ('queued', 'running'), NULL, ?4) "
             "WHERE id = ?1 AND state IN ('queued', 'running')",
             {id, name_of(state), message, unix_time()}) > 0;
}

void save_progress(Store& store, std::int64_t id, const JobProgress& progress) {
  store.connection().execute(
      "UPDATE jobs SET seconds = ?, evaluated = ?, failed = ?, speed_up = ? WHERE id = ?",
      {progress.seconds, progress.evaluated, progress.failed, progress.speed_up, id});
}

void save_results(Store& store, std::int64_t id, const json::array& results) {
  store.connection().execute("UPDATE jobs SET results = ? WHERE id = ?", {to_text(results), id});
}

}  // namespace clsweep
