#pragma once

#include <mutex>

#include "db/serving.hpp"
#include "os/files.hpp"

namespace clsweep {

// Finds what can serve a call on one device while its own programs are built. Safe from many
// threads.
class StandIns {
 public:
  StandIns(const Device& device, fs::path cache) : device_(device), cache_(std::move(cache)) {}

  // Whether it would start without a compile.
  [[nodiscard]] bool is_ready(const Plan& plan) const;
  void note_ready(const Serving& serving);

  // The fastest that is ready. Failing that, one whose programs take any size and alignment, so
  // that this is the last call of its kind to wait.
  [[nodiscard]] std::optional<Serving> for_call(const Problem& problem, const Call& call,
                                                const std::vector<Choice>& choices) const;

 private:
  [[nodiscard]] std::string name_of(const Launch& launch) const;

  const Device& device_;
  fs::path cache_;
  mutable std::mutex mutex_;
  std::set<std::string> ready_;
  std::map<Problem, std::vector<Choice>> known_;  // by form; they have been ready for some size
};

}  // namespace clsweep
