// What the routes work with.
#pragma once

#include "server/answers.hpp"
#include "server/http_server.hpp"
#include "server/listings.hpp"
#include "wire/json.hpp"

namespace clsweep {

// Of responses, by route and status; and of look-ups, by match.
class Traffic {
 public:
  using Responses = std::map<std::pair<std::string_view, unsigned>, std::int64_t>;

  void count(std::string_view route, unsigned status) {
    const std::lock_guard lock(mutex_);
    ++responses_[{route, status}];
  }
  [[nodiscard]] Responses responses() const {
    const std::lock_guard lock(mutex_);
    return responses_;
  }

  std::array<std::atomic<std::int64_t>, match_names.all.size()> look_ups;

 private:
  mutable std::mutex mutex_;
  Responses responses_;
};

struct Service {
  Service(const fs::path& path, std::vector<Device> local, std::size_t answer_bytes,
          const Families& own = {})
      : devices(std::move(local)),
        families(with_built_in(own)),
        database(path),
        answers(database, devices, answer_bytes) {}

  const std::vector<Device> devices;  // of this machine
  const Families families;
  Database database;
  Answers answers;
  Listings listings{database};
  Traffic traffic;
  HttpStatistics http;
  // For a new job, a cancelled one, or a miss.
  std::function<void()> wake_scheduler = [] {};
};

}  // namespace clsweep
