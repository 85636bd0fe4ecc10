// Compiles in another process, for a driver that would hold up this one's launches meanwhile. What
// is compiled comes back through the driver's own cache.
#pragma once

#include "db/serving.hpp"

namespace clsweep {

// Tells clsweep-worker what to run.
inline constexpr const char* rehearsal_variable = "CLSWEEP_REHEARSAL";

// Throws if clsweep-worker is not installed with the library, fails, or is stopped.
void rehearse_outside(const Serving& serving, const Device& device,
                      const std::function<bool()>& should_stop);

// The worker's side. `order` is the variable's value.
void rehearse_for_parent(const std::string& order);

}  // namespace clsweep
