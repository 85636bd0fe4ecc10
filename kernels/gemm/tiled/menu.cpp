#include "kernels/gemm/tiled/menu.hpp"

#include "device/quirks.hpp"
#include "kernels/gemm/common/packing.hpp"
#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::gemm {
namespace {

struct TiledShape {
  int group_m, group_n, item_m, item_n, tile_k;
  int group_k = 1;  // planes share K out with no second launch

  [[nodiscard]] int tile_m() const { return group_m * item_m; }
  [[nodiscard]] int tile_n() const { return group_n * item_n; }
  [[nodiscard]] bool is_large() const { return item_m * item_n > 64; }
  [[nodiscard]] std::int64_t local_bytes(Type type, bool is_padded) const {
    return size_of(sum_type(type)) * 2 * tile_k * (tile_m() + tile_n() + (is_padded ? 8 : 0));
  }
  [[nodiscard]] int fetched() const {
    return (tile_m() + tile_n()) * tile_k / (group_m * group_n * group_k);
  }
  [[nodiscard]] double registers(Type type) const {
    return registers_needed(item_m, item_n, fetched(), type);
  }
};

// From the largest tile down.
constexpr auto tiled_shapes = std::to_array<TiledShape>({{8, 16, 16, 8, 8},
                                                         {8, 16, 8, 8, 16},
                                                         {16, 8, 8, 8, 16},
                                                         {8, 8, 8, 8, 32, 4},
                                                         {8, 16, 8, 4, 16},
                                                         {8, 8, 8, 4, 32, 4},
                                                         {8, 16, 4, 4, 16},
                                                         {4, 32, 4, 4, 16},
                                                         {4, 8, 8, 4, 64, 8},
                                                         {4, 16, 4, 4, 32, 4},
                                                         {8, 8, 4, 4, 16},
                                                         {4, 8, 4, 4, 32, 4},
                                                         {4, 8, 4, 4, 8}});

// Other makers' units have as many lanes as NVIDIA's, but less local memory. Larger work-groups
// then keep more of them busy.
constexpr auto wider_shapes = std::to_array<TiledShape>({{16, 16, 8, 8, 16}, {16, 16, 8, 4, 16}});

// Of their local memory. A work-group that took more would have its unit to itself.
constexpr std::int64_t half_a_unit = 32 << 10;

bool is_other_gpu(const Device& device) {
  return device.type != DeviceType::cpu && !is_nvidias(device);
}

// Intel's compiler keeps the place in a window of each element that a work-item fetches.
bool spills_places(const TiledShape& shape, Type type, const Device& device, Operands operands) {
  constexpr int most_fetched = 12, registers_for_a_place = 4;
  return operands == Operands::windows && device.vendor_id == intel_vendor &&
         (shape.fetched() > most_fetched ||
          shape.registers(type) + registers_for_a_place * shape.fetched() >
              rates_of(device).item_registers);
}

// More than 8 steps may spill on Mali. Intel's compiler starts the loads of many steps at once, and
// without doubled registers only the plainest fetches leave room for that.
bool spills_steps(const TiledShape& shape, Type type, bool is_packed, const Device& device) {
  if (shape.tile_k <= 8 * shape.group_k) return false;
  if (has_quirk(device, Quirk::addresses_crowd_registers)) return true;
  return device.vendor_id == intel_vendor && !can_double_registers(device) &&
         shape.item_m * shape.item_n >= 32 && (!is_packed || size_of(type) != 4);
}

// With a shallower slice, if its local memory or its registers ask for that.
TiledShape fitted(TiledShape shape, Type type, bool is_packed, const Device& device,
                  Operands operands) {
  if (shape.tile_k == 16 && shape.local_bytes(type, true) > device.local_memory_bytes)
    shape.tile_k = 8;
  if (!is_other_gpu(device)) return shape;
  while (shape.tile_k > 8 && (shape.local_bytes(type, !is_packed) > half_a_unit ||
                              spills_places(shape, type, device, operands) ||
                              spills_steps(shape, type, is_packed, device))) {
    shape.tile_k /= 2;
    shape.group_k = std::max(shape.group_k / 2, 1);
  }
  return shape;
}

int usual_dot(const Gemm& problem, const Device& device) {
  return has_half_sums(problem, device) && device.type != DeviceType::cpu
             ? static_cast<int>(Dot::halves)
             : default_dot(problem, device);
}

std::vector<int> packs_for(const TiledShape& shape, const Gemm& problem, const Device& device,
                           Operands operands) {
  std::vector<int> values = packs_into_images(problem, device, operands);
  const bool can_copy = can_pack(problem, device, operands);
  // Aligned words are read fastest where they lie.
  const bool has_words = can_copy && usual_dot(problem, device) != 0 && a_is_aligned(problem, 4) &&
                         b_is_aligned(problem, 4);
  if (values.empty() && (has_words || !shape.is_large())) values.push_back(packs::nothing);
  if (values.size() < 2 && can_copy && !has_words && shape.tile_m() * shape.tile_n() >= 64 * 128)
    values.push_back(packs::into_buffers);
  return values;
}

int fetch_width(const TiledShape& shape, int pack, const Gemm& problem, const Device& device) {
  const bool fetches_along_k = (!problem.a_transposed && !PackingCost::is_packed(pack, Role::a)) ||
                               (problem.b_transposed && !PackingCost::is_packed(pack, Role::b));
  if (!fetches_along_k || !can_fetch_wide(problem)) return 1;
  if (usual_dot(problem, device) != 0) return problem.type == Type::i8 ? 1 : 4;
  // A decoder gives four weights for little more than one.
  if (problem.has_blocks()) return 4;
  // Where a vector is loaded in parts, each of those would touch as many lines as the whole.
  if (has_quirk(device, Quirk::splits_vectors) && size_of(problem.type) >= 4) return 1;
  return std::min(has_quirk(device, Quirk::addresses_crowd_registers) ? 2 : 4, shape.tile_k / 4);
}

Point menu_point(const TiledShape& shape, int pack, const Gemm& problem, const Device& device,
                 Operands operands) {
  constexpr double to_turn_words = 32;
  const double needed =
      shape.registers(problem.type) + (usual_dot(problem, device) != 0 ? to_turn_words : 0);
  const bool doubles =
      can_double_registers(device) &&
      (2 * needed > rates_of(device).item_registers || operands == Operands::windows);
  Point point{shape.group_m, shape.group_n, shape.group_k,
              shape.item_m,  shape.item_n,  shape.tile_k};
  point.insert(point.end(), {fetch_width(shape, pack, problem, device), /*FIXED*/ 0, pack,
                             doubles ? doubled_registers : 0});
  if (tiled_dots(problem, device).size() > 1) point.push_back(usual_dot(problem, device));
  point.insert(point.end(), {/*SPLIT_K*/ 1, default_band(problem, shape.tile_m())});
  return point;
}

bool is_too_large(const TiledShape& shape, const Gemm& problem, bool is_packed,
                  const Device& device, Operands operands) {
  if (!is_other_gpu(device)) return shape.is_large() && device.vendor_id != nvidia_vendor;
  // With narrow inputs or a long activation, Intel's compiler spills some of that many sums.
  if (shape.is_large() && device.vendor_id == intel_vendor &&
      (size_of(problem.type) < 4 || problem.activation >= Activation::tanh))
    return true;
  return shape.registers(problem.type) > rates_of(device).item_registers ||
         shape.local_bytes(problem.type, !is_packed) > half_a_unit ||
         spills_places(shape, problem.type, device, operands);
}

}  // namespace

std::vector<int> tiled_dots(const Gemm& problem, const Device& device) {
  std::vector<int> dots = dots_for(problem, device);
  if (has_half_sums(problem, device)) dots.push_back(static_cast<int>(Dot::halves));
  return dots;
}

double registers_needed(double item_m, double item_n, double fetched, Type type) {
  const double words = real(size_of(sum_type(type))) / 4;
  return (item_m * item_n + 2 * (item_m + item_n) + fetched) * words + 24;
}

std::vector<Point> tiled_menu(const Gemm& problem, const Device& device, Operands operands) {
  std::vector<TiledShape> shapes(tiled_shapes.begin(), tiled_shapes.end());
  if (is_other_gpu(device))
    shapes.insert(shapes.begin() + 1, wider_shapes.begin(), wider_shapes.end());
  std::vector<Point> menu;
  for (const TiledShape& usual : shapes) {
    for (const int pack : packs_for(usual, problem, device, operands)) {
      const bool is_packed = pack == packs::into_buffers;
      const TiledShape shape = fitted(usual, problem.type, is_packed, device, operands);
      if (!is_too_large(shape, problem, is_packed, device, operands) || &usual == &shapes.back())
        menu.push_back(menu_point(shape, pack, problem, device, operands));
    }
  }
  return menu;
}

}  // namespace clsweep::gemm
