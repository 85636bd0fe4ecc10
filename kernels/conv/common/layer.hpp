// The host's side of layer.cl.
#pragma once

#include "kernels/launches.hpp"

namespace clsweep::conv {

// What of the geometry is compiled in. The size of the batch never is.
enum class Fixed : std::uint8_t { nothing, window, all };

// Whether each pixel of the result comes from the same pixel of the image alone.
inline bool is_straight(const Direction& d) {
  return d.filter == 1 && d.stride == 1 && d.padded() == d.image;
}

Files with_layer_files(std::string_view own);

// A launch with its program and the arguments of layer.cl. `definitions` come before `files`.
Launch layer_launch(const Conv& problem, Fixed fixed, const std::string& definitions,
                    const Files& files);

}  // namespace clsweep::conv
