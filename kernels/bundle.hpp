// Where each argument adds much to a launch's time, a kernel takes all its numbers in one struct of
// words, the bundle. It comes after the buffers and images. A launch still lists them all apart.
#pragma once

#include "kernels/plan.hpp"

namespace clsweep {

struct ArgumentPlaces {
  // The index of each, or its first word if it is in the bundle.
  std::vector<std::uint32_t> of_arguments;
  std::uint32_t bundle_index = 0;
  std::uint32_t bundle_words = 0;  // 0 if there is no bundle
};

ArgumentPlaces places_of(const Plan& plan, const Launch& launch);

// Rewrites the head of each launch's kernel. Its body finds the same names as before.
void bundle_values(Plan& plan);

}  // namespace clsweep
