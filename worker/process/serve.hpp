#pragma once

#include "kernels/family.hpp"

namespace clsweep {

using FamilyFromBundle = std::function<std::shared_ptr<const Family>(std::string_view)>;

// The whole life of a worker. Its first line of output lists the devices; then it answers requests
// until its input ends.
int serve_requests(const FamilyFromBundle& from_bundle);

}  // namespace clsweep
