#pragma once

#include <span>
#include <vector>

#include "device/opencl/api.hpp"

namespace clsweep {

struct Ordering {
  std::span<const cl_event> wait_for;
  cl_event* done = nullptr;
  bool queue_is_out_of_order = false;
};

// Has the calls on an out-of-order queue take turns at something that they share.
class Turns {
 public:
  // Calls enqueue(ordering), with an ordering that waits for the last turn too.
  void take(const Ordering& ordering, const auto& enqueue) {
    if (!ordering.queue_is_out_of_order) {
      enqueue(ordering);
      return;
    }
    std::vector<cl_event> waits(ordering.wait_for.begin(), ordering.wait_for.end());
    if (last_) waits.push_back(last_.get());
    cl_event done = nullptr;
    enqueue(Ordering{waits, &done, true});
    last_.reset(done);
    if (ordering.done != nullptr) {
      clRetainEvent(done);
      *ordering.done = done;
    }
  }

 private:
  opencl::Event last_;
};

}  // namespace clsweep
