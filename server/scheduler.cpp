#include "server/scheduler.hpp"

#include <fmt/core.h>

#include "db/misses.hpp"
#include "os/clock.hpp"

namespace clsweep {
namespace {

constexpr std::int64_t no_limit = -1;
constexpr std::int64_t hour = 3600;

}  // namespace

// One job's sweep, on a thread of its own. Drivers run only in its workers.
class Scheduler::Run {
 public:
  Run(Scheduler& owner, Job job, const LocalDevice& local)
      : job_(std::move(job)),
        hardware_(local.device.hardware),
        progress_(job_.progress),
        thread_([this, &owner, &local] {
          try {
            tune(owner, local);
          } catch (const std::exception& error) {
            failure_ = printable(error.what());
          }
          ended_ = true;
          owner.wake();
        }) {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() {
    stop();
    thread_.join();
  }

  [[nodiscard]] std::int64_t id() const { return job_.id; }
  [[nodiscard]] const std::string& hardware() const { return hardware_; }
  void stop() { stopped_ = true; }

  // Returns whether it has ended.
  bool save(Store& store) {
    const bool ended = ended_;
    store.transaction(sqlite::Access::write, [&] {
      save_progress(store, job_.id, progress());
      if (!ended) return;
      save_results(store, job_.id, results_);
      if (failure_.empty()) {
        set_job_state(store, job_.id, JobState::done, warning_);
      } else if (stopped_) {
        set_job_state(store, job_.id, JobState::queued);
      } else {
        set_job_state(store, job_.id, JobState::failed, failure_);
      }
    });
    return ended;
  }

 private:
  JobProgress progress() {
    const std::lock_guard lock(mutex_);
    progress_.seconds = job_.progress.seconds + now() - start_;
    return progress_;
  }

  void tune(const Scheduler& owner, const LocalDevice& local) {
    Store store = Store::for_writing(owner.database_);
    const JobDetails details = details_of(store, job_.id);
    Workload workload;
    for (const std::string& text : details.problems)
      workload.push_back(parse_entries(text).front());

    SweepOptions options = owner.settings_.sweep;
    // A job that was cut off goes on with what is left of its budget.
    options.budget_seconds =
        std::max(job_.budget - job_.progress.seconds, std::min(job_.budget, 1.0));
    options.evaluations = job_.evaluations.value_or(options.evaluations);
    if (!details.families.empty())
      options.only = {details.families.begin(), details.families.end()};
    options.interrupted = [this] { return stopped_.load(); };
    options.on_warning = [this](const std::string& message) { warning_ = printable(message); };
    options.on_progress = [this](const SweepProgress& sweep) {
      const std::lock_guard lock(mutex_);
      progress_ = {.evaluated = job_.progress.evaluated + sweep.evaluated,
                   .failed = job_.progress.failed + sweep.failed,
                   .speed_up = sweep.speed_up};
    };
    note(sweep(local, workload, with_built_in(local.own_families), store, options));
  }

  void note(const SweepSummary& summary) {
    failure_ = printable(summary.failure);
    std::size_t tuned = 0;
    for (const TunedProblem& problem : summary.problems) {
      if (!problem.result) continue;
      tuned += problem.result->is_tuned() ? 1 : 0;
      json::object result = to_json(*problem.result);
      result["evaluated"] = problem.evaluated;
      result["failed"] = problem.failed;
      results_.emplace_back(std::move(result));
    }
    if (!failure_.empty() || tuned == summary.problems.size()) return;
    (tuned == 0 ? failure_ : warning_) = printable(
        fmt::format("{} of {} problems have no tuned config yet; a larger budget may help. {}",
                    summary.problems.size() - tuned, summary.problems.size(), warning_));
  }

  const Job job_;
  const std::string hardware_;
  const double start_ = now();
  std::atomic<bool> stopped_;
  std::atomic<bool> ended_;
  std::mutex mutex_;
  JobProgress progress_;
  // The thread's own until it has ended.
  std::string failure_;
  std::string warning_;
  json::array results_;
  std::thread thread_;
};

Scheduler::Scheduler(fs::path database, std::vector<LocalDevice> devices,
                     SchedulerSettings settings)
    : database_(std::move(database)),
      devices_(std::move(devices)),
      settings_(std::move(settings)),
      store_(Store::for_writing(database_)),
      charge_("jobs-" + hash_of(fs::canonical(database_).string())),
      thread_([this] { supervise(); }) {}

Scheduler::~Scheduler() {
  stopping_ = true;
  wake();
  thread_.join();
}

void Scheduler::wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  alarm_.notify_one();
}

void Scheduler::supervise() {
  std::string last_error;
  while (!stopping_ || !runs_.empty()) {
    {
      std::unique_lock lock(mutex_);
      alarm_.wait_for(lock, std::chrono::milliseconds(500), [&] { return woken_; });
      woken_ = false;
    }
    try {
      step();
      last_error.clear();
    } catch (const std::exception& error) {
      // A full disk, say. The next step tries again, or else the next daemon.
      if (std::exchange(last_error, error.what()) != error.what()) settings_.log(last_error);
      if (stopping_) runs_.clear();
    }
  }
}

void Scheduler::step() {
  if (!take_charge()) return;
  follow_runs();
  if (stopping_) return;
  start_queued_jobs();
  if (settings_.tune_misses) queue_misses();
}

bool Scheduler::take_charge() {
  if (in_charge_ || !charge_.try_lock(os::MachineLock::Mode::exclusive)) return in_charge_;
  for (const Job& orphan : list_jobs(store_, JobState::running, no_limit)) {
    set_job_state(store_, orphan.id, JobState::queued);
  }
  return in_charge_ = true;
}

void Scheduler::follow_runs() {
  runs_.remove_if([&](Run& run) {
    const auto is_wanted = [&] {
      const auto job = find_job(store_, run.id());
      return job && job->state == JobState::running;
    };
    if (stopping_ || !is_wanted()) run.stop();
    if (!run.save(store_)) return false;
    if (const auto job = find_job(store_, run.id())) {
      settings_.log(printable(fmt::format("job {} ({}) is {}{}{}", job->id, job->title,
                                          job_state_names[job->state],
                                          job->message.empty() ? "" : ": ", job->message)));
    }
    return true;
  });
}

bool Scheduler::is_busy(const std::string& hardware) const {
  return std::ranges::count(runs_, hardware, &Run::hardware) > 0;
}

void Scheduler::start_queued_jobs() {
  auto jobs = list_jobs(store_, JobState::queued, no_limit);
  std::ranges::sort(jobs, {}, [](const Job& job) { return std::pair(job.for_miss, job.id); });
  for (const Job& job : jobs) {
    const auto local = std::ranges::find(devices_, job.device,
                                         [](const LocalDevice& entry) { return entry.device.id; });
    if (local == devices_.end()) {
      set_job_state(store_, job.id, JobState::failed, "the device " + job.device + " is gone");
    } else if (!is_busy(local->device.hardware) &&
               set_job_state(store_, job.id, JobState::running)) {
      runs_.emplace_back(*this, job, *local);
    }
  }
}

void Scheduler::queue_misses() {
  const double budget = settings_.miss_seconds;
  for (const LocalDevice& local : devices_) {
    const Device& device = local.device;
    if (is_busy(device.hardware)) continue;
    const double spent = seconds_on_misses(store_, device.hardware, unix_time() - hour);
    if (spent + budget > settings_.hourly_seconds) continue;
    for (const StoredMiss& miss :
         claim_misses(store_, device.target, 1, 2 * budget + 10, Folding::on)) {
      add_job(store_,
              {.device = device.id,
               .target = device.target,
               .hardware = device.hardware,
               .for_miss = true,
               .budget = budget,
               .title = miss.problem},
              {.problems = {miss.problem}});
      start_queued_jobs();
    }
  }
}

}  // namespace clsweep
