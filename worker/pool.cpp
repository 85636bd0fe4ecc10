#include "worker/pool.hpp"

#include <utility>

namespace clsweep {

BuildPool::BuildPool(const LocalDevice& local, WorkerLimits limits, int jobs) {
  limits.should_stop = [this, outer = limits.should_stop] { return cancelling_ || outer(); };
  for (int i = 0; i < jobs; ++i)
    threads_.emplace_back(&BuildPool::work, this, Worker(local, limits));
}

BuildPool::~BuildPool() {
  cancelling_ = true;
  const std::lock_guard lock(mutex_);
  closing_ = true;
  changed_.notify_all();
}

void BuildPool::submit(std::int64_t ticket, Case subject, Action action) {
  const std::lock_guard lock(mutex_);
  waiting_.emplace_back(ticket, Request{action, std::move(subject)});
  ++outstanding_;
  changed_.notify_all();
}

std::vector<BuildPool::Built> BuildPool::collect(double seconds) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::duration<double>(seconds),
                    [&] { return !finished_.empty(); });
  outstanding_ -= static_cast<int>(finished_.size());
  if (trouble_) {
    finished_.clear();
    std::rethrow_exception(std::exchange(trouble_, nullptr));
  }
  return std::exchange(finished_, {});
}

void BuildPool::cancel() {
  cancelling_ = true;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return std::ssize(finished_) == outstanding_; });
  finished_.clear();
  outstanding_ = 0;
  trouble_ = nullptr;
  cancelling_ = false;
}

void BuildPool::work(Worker worker) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
    if (closing_) break;
    const auto [ticket, request] = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    const double before = worker.busy_seconds();
    std::optional<Report> report;
    std::exception_ptr trouble;
    try {
      report = worker.ask(request);
    } catch (const Stopped&) {
      report.reset();
    } catch (const std::exception&) {
      trouble = std::current_exception();
    }
    lock.lock();
    if (trouble) trouble_ = trouble;
    finished_.push_back({ticket, std::move(report), worker.busy_seconds() - before});
    changed_.notify_all();
  }
}

int default_jobs(const Device& device) {
  constexpr int max_jobs = 16;
  return std::clamp(os::usable_cores() - (device.shares_host() ? 0 : 2), 1, max_jobs);
}

}  // namespace clsweep
