#include "kernels/gemm/tiled/tiled.hpp"

#include <fmt/core.h>

#include "device/quirks.hpp"
#include "kernels/gemm/common/packing.hpp"
#include "kernels/gemm/common/spaces.hpp"
#include "kernels/gemm/tiled/menu.hpp"

namespace clsweep::gemm {
namespace {

bool relays_sums(const Device& device) { return has_quirk(device, Quirk::buffers_on_host); }

// A branch round a fetch makes AMD's compiler spill. NVIDIA's takes it well, and a CPU's skips
// work.
bool repeats_pieces(const Device& device) {
  return (device.type != DeviceType::cpu || device.emulates_gpu) && !is_nvidias(device);
}

std::vector<int> register_caps(const Device& device) {
  if (device.ptx_level > 0) return {0, 128, 168};
  return can_double_registers(device) ? std::vector{0, doubled_registers} : std::vector{0};
}

std::string option_for(int registers) {
  if (registers == doubled_registers) return "-cl-intel-256-GRF-per-thread";
  return registers == 0 ? "" : fmt::format("-cl-nv-maxrregcount={}", registers);
}

// The instructions that take one element from where it lies into local memory. Rows along K are
// read in scattered pieces, and then turned.
double fetch_cost(bool k_major, bool aligned, Operands operands) {
  if (operands == Operands::windows) return 20;
  if (k_major) return 15;
  return aligned ? 7 : 8;
}

Offer tiled_offer(const Gemm& problem, const Device& device, Operands operands) {
  Offer offer{.fixing_gains_little = true};
  Space& space = offer.space;
  const auto group_m = space.parameter("GROUP_M", {4, 8, 16, 32});
  const auto group_n = space.parameter("GROUP_N", {8, 16, 32});
  const auto group_k = space.parameter("GROUP_K", {1, 2, 4, 8});
  const auto item_m = space.parameter("ITEM_M", {4, 8, 12, 16});
  const auto item_n = space.parameter("ITEM_N", {4, 8, 12, 16});
  const auto tile_k = space.parameter("TILE_K", {8, 16, 32, 64});
  const auto fetch_k = space.parameter("FETCH_K", {1, 2, 4});
  const auto fixed = space.parameter("FIXED", {0, 1});
  const auto pack = add_pack(space, problem, device, operands);
  const auto registers = space.parameter("REGISTERS", register_caps(device));
  // Left out where there is no choice, so that libraries that lack it can run the other winners.
  const std::vector<int> dots = tiled_dots(problem, device);
  const Formula dot = dots.size() > 1 ? space.parameter("DOT", dots) : 0;
  const Formula step_k([=](const Point& p) { return dot_depth(problem.type, dot(p)); });

  const auto tile_m = group_m * item_m;
  const auto tile_n = group_n * item_n;
  const auto work_items = group_m * group_n * group_k;
  const auto sums = item_m * item_n;
  const auto bytes = size_of(sum_type(problem.type));
  space.require("the work-group fits the device", work_items <= device.max_group_size);
  space.require("two stages fit local memory",
                2 * tile_k * (tile_m + tile_n + 8) * bytes <= device.local_memory_bytes);
  space.require("the planes' exchange fits local memory",
                group_k == 1 || tile_m * tile_n * bytes <= device.local_memory_bytes);
  space.require("each plane takes two steps of a slice", tile_k >= 2 * group_k);
  if (relays_sums(device)) {
    space.require("the relayed rows fit local memory",
                  group_m * tile_n * bytes <= device.local_memory_bytes);
  }
  space.require("the sums fit a work-item's registers", sums * bytes <= 576);
  space.require("the sums fit a compute unit's registers",
                (sums * bytes + 160) * work_items <= 200'000);

  const auto fetched = (tile_m + tile_n) * tile_k / work_items;
  const auto unrolled = sums * tile_k / group_k;
  space.prefer("a work-item fetches at most 32 elements a step", fetched <= 32);
  space.prefer("a step is short enough to compile quickly",
               unrolled <= (device.type == DeviceType::cpu ? 512 : 2304));
  space.prefer("a step is long enough to pay for its barrier", tile_k / group_k >= 8);
  space.prefer("a cap on registers is near what the sums need",
               registers == 0 ||
                   (registers == doubled_registers &&
                    (sums * bytes >= 128 || (operands == Operands::windows ? 1 : 0))) ||
                   (sums * bytes / 4 + 48 <= registers && registers <= sums * 2 + 40));
  space.prefer("wide fetches need aligned rows along K",
               fetch_k == 1 || ((pack == 0 || pack >= packs::a_into_image) &&
                                fetch_k >= 2 * step_k && (can_fetch_wide(problem) ? 1 : 0)));
  space.prefer("a copy pays only for a large product",
               pack == 0 || (fixed == 0 && (pack >= packs::both_into_images ||
                                            (std::min(problem.m, problem.n) >= 512 ? 1 : 0))));
  prefer_filled_tiles(space, tile_m, problem.m, 16);
  prefer_filled_tiles(space, tile_n, problem.n, 32);
  const auto split = add_split_k(space, problem, device, tile_m, tile_n, tile_k * step_k);
  const auto band = add_band(space, problem, tile_m);

  const ProductCost cost(problem, device, operands);
  const double in_order = fetch_cost(false, true, Operands::strided);
  const double a_fetch = fetch_cost(!problem.a_transposed, a_is_aligned(problem, 4), operands) +
                         2 * cost.decoding(Role::a);
  const double b_fetch = fetch_cost(problem.b_transposed, b_is_aligned(problem, 4), operands) +
                         2 * cost.decoding(Role::b);
  const PackingCost packing(problem, device, operands);
  const bool a_has_words = operands == Operands::strided && a_is_aligned(problem, 4);
  const bool b_has_words = operands == Operands::strided && b_is_aligned(problem, 4);
  // Layers' compilers make slower code of the fetches from an operand that is not packed.
  const double detour = device.layered ? 2 : 1;
  // A CPU's driver keeps every work-item's sums in memory across a barrier.
  const double quad_read = device.has_local_memory && device.type != DeviceType::cpu ? 1 : 48;
  offer.estimate = [=](const Point& p) {
    constexpr double instructions_for_a_barrier = 100, cycles_for_a_barrier = 300;
    const double rows = tile_m.real(p), columns = tile_n.real(p), depth = tile_k.real(p);
    const double items = work_items.real(p), sides = item_m.real(p) + item_n.real(p);
    const double products =
        rows * columns * (cost.multiply_add() + quad_read * sides / 4 / sums.real(p));
    // An aligned word of several elements comes in one load.
    const double in_a_word = step_k.real(p);
    const double a_step = a_fetch * (a_has_words ? 1 : in_a_word);
    const double b_step = b_fetch * (b_has_words ? 1 : in_a_word);
    const double fetches =
        rows * (PackingCost::is_packed(pack(p), Role::a) ? in_order : a_step * detour) +
        columns * (PackingCost::is_packed(pack(p), Role::b) ? in_order : b_step * detour);
    const double words = static_cast<double>(bytes) / 4;
    const double needed =
        registers_needed(item_m.real(p), item_n.real(p), fetched.real(p), problem.type);
    return packing.time_us(
        pack(p),
        {.tile_m = tile_m(p),
         .tile_n = tile_n(p),
         .step = tile_k(p) * step_k(p),
         .split = split(p),
         .band = band(p),
         .can_join = true,
         .step_cycles = (depth * (products + fetches) + items * instructions_for_a_barrier) /
                        cost.rates().lanes,
         .tile_cycles = (group_k.real(p) - 1) * (60 + rows * columns / 6),
         .least_step_cycles = cycles_for_a_barrier + depth * (products + fetches) / items,
         .work_items = items,
         .registers =
             registers(p) == 0 || registers(p) == doubled_registers ? needed : registers.real(p),
         .local_bytes =
             8 * words * depth * (rows + columns + (pack(p) == packs::into_buffers ? 0 : 8)),
         .items_for_half_speed = 24});
  };
  return offer;
}

class Tiled final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "tiled"; }
  [[nodiscard]] bool reads_images() const override { return true; }
  [[nodiscard]] Files files() const override {
    return {"gemm/common/joining.cl", "gemm/tiled/tiled.cl"};
  }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands operands) const override {
    Offer offer = tiled_offer(problem, device, operands);
    offer.menu = tiled_menu(problem, device, operands);
    return offer;
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    pack_operands(planner, config);
    const int dot = config.contains("DOT") ? config.at("DOT") : 0;
    planner.split_k(config.at("SPLIT_K"),
                    config.at("TILE_K") * dot_depth(planner.problem().type, dot));
    planner.visit_in_bands(config.at("BAND"));
    if (config.at("FIXED") != 0) planner.fix_geometry();
    planner.define(config,
                   {"GROUP_M", "GROUP_N", "GROUP_K", "ITEM_M", "ITEM_N", "TILE_K", "FETCH_K"});
    planner.define("DOT", dot);
    planner.define("REPEAT", repeats_pieces(planner.device()) ? 1 : 0);
    planner.define("AT_ONCE",
                   has_quirk(planner.device(), Quirk::addresses_crowd_registers) ? 1 : 0);
    planner.define("RELAY", relays_sums(planner.device()) ? 1 : 0);
    const std::int64_t group_m = config.at("GROUP_M"), item_m = config.at("ITEM_M");
    const std::int64_t group_n = config.at("GROUP_N"), item_n = config.at("ITEM_N");
    planner.define("SUMS_IN_QUADS", 1);
    planner.allow_joining(group_m * item_m, group_n * item_n, item_m * item_n);
    return {.name = "tiled",
            .groups = planner.tiles(group_m * item_m, group_n * item_n),
            .group_size = group_m * group_n * config.at("GROUP_K"),
            .options = option_for(config.at("REGISTERS")),
            .variant = dot == 0 ? Files{"gemm/tiled/elements.cl"}
                                : Files{"gemm/common/dot.cl", "gemm/tiled/words.cl"}};
  }
};

}  // namespace

const Core& tiled_core() {
  static const Tiled core;
  return core;
}

}  // namespace clsweep::gemm
