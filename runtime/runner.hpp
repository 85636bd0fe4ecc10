#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/background_thread.hpp"
#include "runtime/chooser.hpp"
#include "runtime/device_in_context.hpp"
#include "runtime/invocation.hpp"
#include "runtime/overlap.hpp"
#include "runtime/pacer.hpp"
#include "runtime/scratch.hpp"

namespace clsweep {

// Runs calls on one of the application's queues, with scratch memory of its own. Safe from many
// threads.
class Runner {
 public:
  Runner(cl_command_queue borrowed, std::shared_ptr<DeviceInContext> in_context, Chooser& chooser,
         BackgroundThread& builder);

  [[nodiscard]] const std::shared_ptr<DeviceInContext>& in_context() const { return in_context_; }
  [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
  [[nodiscard]] bool out_of_order() const { return out_of_order_; }

  // Uses the invocation up. `lineup` is a plan's, or null to ask the chooser.
  void run(Invocation& invocation, std::shared_ptr<const Lineup> lineup = nullptr);

  // Lends memory for operands that must be rearranged before run() can take them; see Scratch::use.
  void stage(std::int64_t bytes, const Ordering& ordering, const auto& enqueue) {
    const std::lock_guard lock(staging_mutex_);
    staging_.use(bytes, ordering, enqueue);
  }

  // See Scratch::keep_within. Memory that a call is using just now stays.
  std::int64_t keep_scratch_within(std::int64_t allowance);

  // Builds the configs that the server has sent since, and those that others stand in for, while
  // calls go on. Single calls then change over, and plans find theirs built when they are
  // refreshed.
  void upgrade();

 private:
  struct Key {
    Problem problem;
    Call call;
    std::shared_ptr<const Lineup> lineup;
    bool reads_factors;

    auto operator<=>(const Key&) const = default;
  };

  using Footprints = std::array<Footprint, tensor_roles.size()>;  // by role

  struct Standing {
    Choice newest;  // the best one known, which a plan's lineup or a stand-in may keep from running
    std::int64_t edition;
    std::vector<Refused> refused;
    bool has_stand_in = false;
  };

  struct Served : Standing {
    Executable executable;
    Choice running;  // the executable's
  };

  std::vector<Choice> choices_for(const Key& key);
  Served serve(const Key& key, std::vector<Refused> refused);
  std::optional<Served> serve_without_waiting(const Key& key, const std::vector<Choice>& choices);
  // With the first config that the driver takes. Returns whether the best one known is tuned.
  bool run_first_taken(const Key& key, Invocation& invocation, const Footprints& footprints);
  // Returns the error if the driver refuses. Another config can then start again.
  std::optional<opencl::Error> try_to_run(Served& served, Invocation invocation,
                                          const Footprints& footprints);
  void enqueue(Executable& executable, Invocation& invocation, const Footprints& footprints);
  void enqueue_with_images(Executable& executable, Bindings& bindings, const Ordering& ordering);
  void upgrade(const Key& key, const Standing& old, const std::vector<Choice>& choices);
  void make_ready(const Serving& serving);
  [[nodiscard]] bool is_closing() const;

  opencl::Queue queue_;
  bool out_of_order_;
  std::shared_ptr<DeviceInContext> in_context_;
  Chooser& chooser_;
  BackgroundThread& builder_;

  std::mutex staging_mutex_;
  Scratch staging_;

  std::mutex mutex_;  // never held during a build
  std::map<Key, Served> served_;
  Scratch scratch_;
  ImagePool images_;
  Scratch saved_output_;
  Pacer pacer_;
};

}  // namespace clsweep
