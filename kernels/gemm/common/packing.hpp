// The parameter PACK, of the cores that can read their operands through images. Problems here are
// row-major.
#pragma once

#include "kernels/gemm/common/product_cost.hpp"

namespace clsweep::gemm {

// Its values. A constant operand that goes into an image is prepared as one.
namespace packs {
inline constexpr int nothing = 0, into_buffers = 1, both_into_images = 2, a_into_image = 3,
                     b_into_image = 4;
}  // namespace packs

// The block that a work-group of pack.cl moves has as many lines as fit local memory, or 0 if that
// would not give each work-item a quad.
inline constexpr std::int64_t pack_block_length = 64;
std::int64_t pack_block_lines(Type type, const Device& device);

bool can_pack(const Gemm& problem, const Device& device, Operands operands);
InImages images_of(std::int64_t value);
// Adds PACK, with the values that the problem and the device allow.
Formula add_pack(Space& space, const Gemm& problem, const Device& device, Operands operands);
// The values for a menu that use images. There are none unless those are known to pay.
std::vector<int> packs_into_images(const Gemm& problem, const Device& device, Operands operands);
void pack_operands(Planner& planner, const Config& config);

// What a value does to the time of a product.
class PackingCost {
 public:
  PackingCost(const Gemm& problem, const Device& device, Operands operands);

  // Whether the kernel reads a copy, in whole quads across its rows.
  [[nodiscard]] static bool is_packed(std::int64_t value, Role operand);
  // As ProductCost::time_us(), and with the copies.
  [[nodiscard]] double time_us(std::int64_t value, Tiling tiling) const;

 private:
  Gemm problem_;
  ProductCost cost_;
  bool images_pay_;
  bool images_are_nearer_;  // than buffers, which lie across a bus
};

}  // namespace clsweep::gemm
