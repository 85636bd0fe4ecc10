#include "kernels/gemm/common/packing.hpp"

#include "device/quirks.hpp"

namespace clsweep::gemm {
namespace {

bool keeps_images_nearer(const Device& device) {
  return has_quirk(device, Quirk::buffers_on_host) && !device.shares_host();
}

bool favours_images(const Device& device) {
  return keeps_images_nearer(device) || has_quirk(device, Quirk::caches_only_images);
}

// Other cards read buffers through the same caches, so a search would only lose time there.
bool offers_images(const Gemm& problem, const Device& device, Operands operands) {
  const std::int64_t bytes = size_of(problem.type), longer = std::max(problem.m, problem.n);
  const ImageShape larger{ceil_div(longer, 4), problem.batch * problem.k, bytes};
  return can_pack(problem, device, operands) && (favours_images(device) || device.shares_host()) &&
         (bytes == 2 || bytes == 4) &&
         std::max(larger.width, larger.height) <= device.max_image_side &&
         larger.bytes() <= device.max_buffer_bytes;
}

}  // namespace

std::int64_t pack_block_lines(Type type, const Device& device) {
  const std::int64_t line_bytes = (pack_block_length + 1) * size_of(type);
  for (const std::int64_t lines : {32, 16, 8}) {
    if (lines * line_bytes <= device.local_memory_bytes) return lines;
  }
  return 0;
}

bool can_pack(const Gemm& problem, const Device& device, Operands operands) {
  return operands == Operands::strided && problem.weights == Weights::none &&
         pack_block_lines(problem.type, device) > 0;
}

InImages images_of(std::int64_t value) {
  return {value == packs::both_into_images || value == packs::a_into_image,
          value == packs::both_into_images || value == packs::b_into_image};
}

Formula add_pack(Space& space, const Gemm& problem, const Device& device, Operands operands) {
  std::vector values{packs::nothing};
  if (can_pack(problem, device, operands)) values.push_back(packs::into_buffers);
  if (offers_images(problem, device, operands))
    values.insert(values.end(),
                  {packs::both_into_images, packs::a_into_image, packs::b_into_image});
  return space.parameter("PACK", values);
}

std::vector<int> packs_into_images(const Gemm& problem, const Device& device, Operands operands) {
  if (!favours_images(device) || !offers_images(problem, device, operands)) return {};
  // Every size of a range then wants the same copy.
  if (problem.constant == Constant::a) return {packs::both_into_images, packs::a_into_image};
  if (problem.constant == Constant::b) return {packs::both_into_images, packs::b_into_image};
  return {packs::both_into_images,
          problem.m < problem.n ? packs::a_into_image : packs::b_into_image};
}

void pack_operands(Planner& planner, const Config& config) {
  const auto across_rows = [](const Operand& operand) {
    return !operand.k_major && operand.whole_quads ? Packing::none : Packing::row_contiguous;
  };
  const int value = config.at("PACK");
  if (value == packs::into_buffers)
    planner.pack(across_rows(planner.a()), across_rows(planner.b()));
  if (value > packs::into_buffers) planner.pack_into_images(images_of(value));
}

PackingCost::PackingCost(const Gemm& problem, const Device& device, Operands operands)
    : problem_(problem),
      cost_(problem, device, operands),
      images_pay_(!packs_into_images(problem, device, operands).empty()),
      images_are_nearer_(keeps_images_nearer(device)) {}

bool PackingCost::is_packed(std::int64_t value, Role operand) {
  const InImages images = images_of(value);
  return value == packs::into_buffers || (operand == Role::a ? images.a : images.b);
}

double PackingCost::time_us(std::int64_t value, Tiling tiling) const {
  // A card's memory is some tens of times as fast as its bus.
  constexpr double share_of_the_bus = 1.0 / 30;
  // Where images pay, no cache near the lanes keeps a buffer for the next tile that reads it.
  constexpr double share_read_again = 0.25;
  const Gemm& p = problem_;
  const InImages images = images_of(value);
  const auto traffic = [&](bool in_image, std::int64_t readers) {
    if (in_image) return images_are_nearer_ ? share_of_the_bus : 1;
    return images_pay_ ? 1 + share_read_again * real(readers - 1) : 1;
  };
  tiling.a_traffic = traffic(images.a, ceil_div(p.n, tiling.tile_n));
  tiling.b_traffic = traffic(images.b, ceil_div(p.m, tiling.tile_m));
  if (value == packs::nothing) return cost_.time_us(tiling);
  if (value == packs::into_buffers) {
    return cost_.time_us(tiling) + cost_.packing_us(!p.a_transposed || !a_is_aligned(p, 4),
                                                    p.b_transposed || !b_is_aligned(p, 4));
  }
  // Only the reading half of such a copy crosses the bus.
  return cost_.time_us(tiling) +
         (images_are_nearer_ ? 0.6 : 1) * cost_.packing_us(images.a && p.constant != Constant::a,
                                                           images.b && p.constant != Constant::b);
}

}  // namespace clsweep::gemm
