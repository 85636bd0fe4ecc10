#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/plan.hpp"
#include "runtime/ordering.hpp"

namespace clsweep {

// By their places in Plan::images.
using Images = std::array<cl_mem, max_images>;

opencl::Buffer create_image(cl_context context, const ImageShape& shape);

// Images that one queue's calls use in turn, as they do its scratch buffer. For one thread at a
// time.
class ImagePool {
 public:
  explicit ImagePool(cl_context context) : context_(context) {}

  // Calls enqueue(images, ordering), with an ordering that waits for their last use too.
  void use(std::span<const ImageShape> shapes, const Ordering& ordering, const auto& enqueue) {
    const Images images = covering(shapes);
    turns_.take(ordering, [&](const Ordering& in_turn) { enqueue(images, in_turn); });
  }

  // See Scratch::keep_within.
  std::int64_t keep_within(std::int64_t allowance);

 private:
  struct Kept {
    ImageShape shape;
    opencl::Buffer image;
  };

  Images covering(std::span<const ImageShape> shapes);

  cl_context context_;
  // A few for each place, since one that covered both a tall and a wide shape would be huge.
  std::array<std::vector<Kept>, max_images> kept_;
  Turns turns_;
};

}  // namespace clsweep
