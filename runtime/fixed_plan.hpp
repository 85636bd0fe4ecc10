#pragma once

#include "runtime/descriptors.hpp"
#include "runtime/library.hpp"

namespace clsweep {

// One problem and all smaller ones, with their configs fixed until refresh(). Safe from many
// threads.
class FixedPlan {
 public:
  FixedPlan(std::shared_ptr<Library> library, std::shared_ptr<DeviceInContext> in_context,
            const Described& described);

  void refresh();
  [[nodiscard]] const Library& library() const { return *library_; }
  [[nodiscard]] const Described& described() const { return described_; }
  // Uses the invocation up.
  void prepare(cl_command_queue queue, Invocation invocation);
  void run(cl_command_queue queue, Invocation& invocation) const;
  [[nodiscard]] clsweep_plan_info info() const;

 private:
  struct Fixed {
    std::shared_ptr<const Lineup> lineup;
    std::string config_text;
    std::int64_t scratch_bytes = 0;
    Choice preparer;  // whose family makes the copy
    Call call;        // the descriptor's, but reading the copy of any constant operand

    [[nodiscard]] const Choice& choice() const { return lineup->choices.front(); }
  };

  // The best of the lineup, with the copy that it wants.
  [[nodiscard]] Fixed choose(const Lineup& lineup) const;
  // The best that can serve this call, and so read its copy.
  [[nodiscard]] Fixed choose_for(Lineup lineup, const Call& call) const;
  // Returns the most scratch memory that any of those sizes needs.
  [[nodiscard]] std::int64_t build_declared_sizes(const Lineup& lineup, const Call& call) const;
  [[nodiscard]] std::shared_ptr<Runner> runner_for(cl_command_queue queue) const;
  void take(Fixed fresh);

  std::shared_ptr<Library> library_;
  std::shared_ptr<DeviceInContext> in_context_;
  Described described_;
  mutable std::mutex mutex_;
  Fixed fixed_;  // what calls run
  Fixed best_;   // what they will run once the operand is prepared again
  std::shared_ptr<const opencl::Buffer> copy_;  // null until it is prepared
};

}  // namespace clsweep
