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
  void run(cl_command_queue queue, Invocation& invocation) const;
  [[nodiscard]] clsweep_plan_info info() const;

 private:
  struct Fixed {
    std::shared_ptr<const Lineup> lineup;
    std::string config_text;
    std::int64_t scratch_bytes = 0;

    [[nodiscard]] const Choice& choice() const { return lineup->choices.front(); }
  };

  [[nodiscard]] Fixed choose() const;
  // Returns the most scratch memory that any of those sizes needs.
  [[nodiscard]] std::int64_t build_declared_sizes(const Lineup& lineup) const;

  std::shared_ptr<Library> library_;
  std::shared_ptr<DeviceInContext> in_context_;
  Described described_;
  mutable std::mutex mutex_;
  Fixed fixed_;
};

}  // namespace clsweep
