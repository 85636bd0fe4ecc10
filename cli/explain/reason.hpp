#pragma once

#include "db/store.hpp"
#include "kernels/family.hpp"

namespace clsweep::cli {

// Why the result's first choice is the one that runs, in a sentence or two.
std::string reason_for(const Result& result, const Store& store, const Families& families,
                       const Device& device);

}  // namespace clsweep::cli
