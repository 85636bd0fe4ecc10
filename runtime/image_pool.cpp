#include "runtime/image_pool.hpp"

#include <algorithm>

namespace clsweep {

opencl::Buffer create_image(cl_context context, const ImageShape& shape) {
  return opencl::create_image(context, shape.width, shape.height,
                              shape.element_bytes == 4 ? CL_FLOAT : CL_UNSIGNED_INT16);
}

Images ImagePool::covering(std::span<const ImageShape> shapes) {
  constexpr std::size_t most_kept = 4;
  Images images{};
  for (std::size_t place = 0; place < shapes.size(); ++place) {
    const ImageShape& wanted = shapes[place];
    std::vector<Kept>& kept = kept_.at(place);
    auto found = std::ranges::find_if(kept, [&](const Kept& x) { return x.shape.covers(wanted); });
    if (found == kept.end()) {
      // OpenCL keeps an image until the commands that use it have finished.
      std::erase_if(kept, [&](const Kept& x) { return wanted.covers(x.shape); });
      if (kept.size() == most_kept) kept.erase(kept.begin());
      found = kept.insert(kept.end(), {wanted, create_image(context_, wanted)});
    }
    images.at(place) = found->image.get();
  }
  return images;
}

std::int64_t ImagePool::keep_within(std::int64_t allowance) {
  std::int64_t bytes = 0;
  for (const auto& of_a_place : kept_) {
    for (const Kept& kept : of_a_place) bytes += kept.shape.bytes();
  }
  if (bytes <= allowance) return allowance - bytes;
  kept_ = {};
  return allowance;
}

}  // namespace clsweep
