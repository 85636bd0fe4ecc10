#pragma once

#include "cli/command.hpp"
#include "db/store.hpp"
#include "kernels/family.hpp"
#include "wire/http_client.hpp"
#include "wire/json.hpp"
#include "workloads/workloads.hpp"

namespace clsweep::cli {

inline const Option target_option{"target", "TARGET", "only records of this target"};
inline const Option brief_option{"brief", "", "leave out the trials that did not fail"};

// A daemon, as push, pull and sync see it. The token is CLSWEEP_TOKEN. Calls are tried again while
// the daemon is unreachable or busy, and then throw.
class Remote {
 public:
  // Records of families that are neither built in nor among `own` are not pushed.
  Remote(std::string url, const Families& own);
  // From the one operand.
  explicit Remote(const Arguments& arguments);

  // Throws unless the daemon would take a push.
  void probe() const;
  // Both count what changed where the records arrived.
  [[nodiscard]] Counts push(const Store& store, const Filter& filter) const;
  [[nodiscard]] Counts pull(Store& store, const Filter& filter) const;
  // The target's costliest misses, or ranges of them, each with its calls as its count.
  [[nodiscard]] Workload claim(const std::string& target, std::int64_t limit,
                               double lease_seconds) const;

 private:
  [[nodiscard]] bool knows_ranges() const;
  // `read` takes the reply's JSON.
  void call(HttpCall call, const std::function<void(const json::value&)>& read) const;
  [[nodiscard]] HttpReply with_retries(const HttpCall& call) const;

  ServerAddress address_;
  Families families_;
};

}  // namespace clsweep::cli
