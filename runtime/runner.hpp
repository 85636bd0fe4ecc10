#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/chooser.hpp"
#include "runtime/device_in_context.hpp"
#include "runtime/invocation.hpp"
#include "runtime/overlap.hpp"
#include "runtime/pacer.hpp"
#include "runtime/scratch.hpp"

namespace clsweep {

// A config that only its owner changes.
struct Pinned {
  // The others serve only a smaller call that the first does not accept, or one that the driver
  // refuses.
  std::vector<Choice> choices;
  std::optional<Problem> chosen_for;  // nothing if tuning could not improve on it
};

// Runs calls on one of the application's queues, with scratch memory of its own. Safe from many
// threads.
class Runner {
 public:
  Runner(cl_command_queue borrowed, std::shared_ptr<DeviceInContext> in_context, Chooser& chooser);

  [[nodiscard]] const std::shared_ptr<DeviceInContext>& in_context() const { return in_context_; }
  [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
  [[nodiscard]] bool out_of_order() const { return out_of_order_; }

  // Uses the invocation up. `pinned` is a plan handle's, or null to ask the chooser.
  void run(Invocation& invocation, std::shared_ptr<const Pinned> pinned = nullptr);

  // Lends memory for operands that must be rearranged before run() can take them; see Scratch::use.
  void stage(std::int64_t bytes, const Ordering& ordering, const auto& enqueue) {
    const std::lock_guard lock(staging_mutex_);
    staging_.use(bytes, ordering, enqueue);
  }

  // See Scratch::keep_within. Memory that a call is using just now stays.
  std::int64_t keep_scratch_within(std::int64_t allowance);

  // Builds the configs that the server has sent since, while calls go on with the old ones. Single
  // calls then change over, and plans find theirs built when they are refreshed.
  void upgrade();

 private:
  using Key = std::tuple<Problem, Call, std::shared_ptr<const Pinned>>;

  using Footprints = std::array<Footprint, tensor_roles.size()>;  // by role

  struct Served {
    Executable executable;
    Choice running;  // the executable's
    Choice newest;   // the same, unless that is pinned
    std::int64_t edition;
    std::vector<Refused> refused;
  };

  Served serve(const Key& key, std::vector<Refused> refused);
  // With the first config that the driver takes. Returns how well the best one known matches.
  Match run_first_taken(const Key& key, Invocation& invocation, const Footprints& footprints);
  // Returns the error if the driver refuses. Another config can then start again.
  std::optional<opencl::Error> try_to_run(Served& served, Invocation invocation,
                                          const Footprints& footprints);
  void enqueue(Executable& executable, Invocation& invocation, const Footprints& footprints);
  void upgrade(const Key& key, const Choice& old, std::span<const Refused> refused);

  opencl::Queue queue_;
  bool out_of_order_;
  std::shared_ptr<DeviceInContext> in_context_;
  Chooser& chooser_;

  std::mutex staging_mutex_;
  Scratch staging_;

  std::mutex mutex_;  // never held during a build
  std::map<Key, Served> served_;
  Scratch scratch_;
  Scratch saved_output_;
  Pacer pacer_;
};

}  // namespace clsweep
