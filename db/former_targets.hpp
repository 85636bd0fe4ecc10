// Earlier releases made a Radeon under Mesa a new target with each Linux release. Their results
// belong to today's one target.
#pragma once

#include "db/store.hpp"

namespace clsweep {

// For look-ups, which write nothing: the device's target, or while the database lacks that, the
// former one that was tuned last.
std::string stored_target_of(const Store& store, const Device& device);

// For a target that has just been added. The originals stay, for programs of an earlier release.
void copy_from_former_targets(Store& store, const Device& device);

}  // namespace clsweep
