#pragma once

#include "tuner/sweep/context.hpp"

namespace clsweep {

// The device has been reset too often to go on.
class DeviceUnstable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What has gone wrong with each family in one sweep.
class FaultTally {
 public:
  explicit FaultTally(const SweepContext& context) : context_(context) {}

  // Throws DeviceUnstable.
  void note(const Family& family, const Trial& trial);
  // Whether a family has only failed, often enough to stop trying it.
  [[nodiscard]] bool has_given_up_on(const Family& family) const;
  void warn() const;

 private:
  struct Failures {
    int count = 0;
    std::string first;
  };
  struct Record {
    Failures any;
    Failures wrong;
    bool fatal = false;
    bool has_passed = false;
    bool built_in = true;
  };

  const SweepContext& context_;
  std::map<std::string, Record> records_;
  int resets_ = 0;
};

}  // namespace clsweep
