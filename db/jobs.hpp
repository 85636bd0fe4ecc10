// The daemon's sweeps. The database alone knows their state, so that they outlive the daemon.
#pragma once

#include "db/store.hpp"
#include "wire/json.hpp"

namespace clsweep {

enum class JobState : std::uint8_t { queued, running, done, failed, cancelled };
inline constexpr Names<JobState, 5> job_state_names{
    {"queued", "running", "done", "failed", "cancelled"}};

constexpr bool has_ended(JobState state) { return state > JobState::running; }

struct JobProgress {
  double seconds = 0;
  std::int64_t evaluated = 0;
  std::int64_t failed = 0;
  double speed_up = 1;
};

struct Job {
  std::int64_t id = 0;
  JobState state = JobState::queued;
  std::string message;
  std::int64_t created_at = 0;
  std::optional<std::int64_t> started_at;
  std::optional<std::int64_t> finished_at;
  JobProgress progress;
  std::string device;
  std::string target;
  std::string hardware;
  bool for_miss = false;
  double budget = 0;
  std::optional<std::int64_t> evaluations;
  std::string title;
};

// The parts that may be long.
struct JobDetails {
  std::vector<std::string> families;  // to try, if not all
  std::vector<std::string> problems;
  json::array results;
};

json::object to_json(const Job& job);

std::optional<Job> find_job(const Store& store, std::int64_t id);
JobDetails details_of(const Store& store, std::int64_t id);
// Newest first.
std::vector<Job> list_jobs(const Store& store, std::optional<JobState> state, std::int64_t limit);
std::int64_t count_jobs(const Store& store, JobState state);
// Spent on this hardware by jobs for misses that ended after `since`.
double seconds_on_misses(const Store& store, const std::string& hardware, std::int64_t since);

// Returns its id. Of the jobs that have ended, only the last thousand are kept.
std::int64_t add_job(Store& store, const Job& job, const JobDetails& details);
// Returns false, and does nothing, if the job has ended.
bool set_job_state(Store& store, std::int64_t id, JobState state, const std::string& message = "");
void save_progress(Store& store, std::int64_t id, const JobProgress& progress);
void save_results(Store& store, std::int64_t id, const json::array& results);

}  // namespace clsweep
