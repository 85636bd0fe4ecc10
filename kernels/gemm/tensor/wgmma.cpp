#include <fmt/format.h>

#include "kernels/gemm/common/spaces.hpp"
#include "kernels/gemm/tensor/common.hpp"
#include "kernels/gemm/tensor/tensor.hpp"

namespace clsweep::gemm {
namespace {

constexpr std::int64_t line_bytes = 128;
constexpr std::int64_t map_bytes = 128;
constexpr std::int64_t bookkeeping_bytes = 1536;  // alignment, drafts of the maps, and barriers

Space wgmma_space(const Gemm& problem, const Device& device) {
  Space space;
  const auto warpgroups = space.parameter("WARPGROUPS", {1, 2, 3});
  const auto strips = space.parameter("STRIPS", {1, 2});
  const auto tile_n = space.parameter("TILE_N", {16, 32, 48, 64, 96, 128, 160, 192, 224, 256});
  const auto stages = space.parameter("STAGES", {2, 3, 4, 5, 6, 8});
  const auto resident = space.launch_parameter("RESIDENT", {1, 2, 3, 4});

  const auto tile_m = warpgroups * strips * 64;
  const auto local_bytes = stages * (tile_m + tile_n) * line_bytes + bookkeeping_bytes;
  const auto sums = strips * tile_n / 2;
  const bool b_in_boxes = !problem.b_transposed && !needs_k_major(problem.type);
  space.require("the ring fits local memory", local_bytes <= static_local_bytes(device));
  space.require("a box of the copy engine has at most 256 rows", tile_m <= 256);
  space.require("the sums fit the registers", sums <= 128 && sums * warpgroups <= 288);
  space.require("B is copied in whole boxes unless it is K-major",
                tile_n % (b_in_boxes ? 64 : 16) == 0);
  space.prefer("the resident work-groups fit a compute unit",
               resident * (local_bytes + 1024) <= static_local_bytes(device) + 2048 &&
                   resident * (warpgroups * 128 + 32) * (sums + 32) <= 65'536);
  prefer_filled_tiles(space, tile_m, problem.m, 64);
  prefer_filled_tiles(space, tile_n, problem.n, b_in_boxes ? 64 : 16);
  add_split_k(space, problem, device, tile_m, tile_n, line_bytes / size_of(problem.type));
  add_band(space, problem, tile_m);
  return space;
}

// The largest tile that the problem fills and that keeps most compute units busy.
Config wgmma_default(const Gemm& problem, const Device& device) {
  std::int64_t tile_m = 64;
  std::int64_t tile_n = 64;
  for (const auto& [rows, columns] : {std::pair{64, 128}, {128, 128}, {128, 256}}) {
    const auto tiles = ceil_div(problem.m, rows) * ceil_div(problem.n, columns) * problem.batch;
    if (rows >= 2 * problem.m && rows > 64) break;
    if (columns >= 2 * problem.n || 4 * tiles < 3 * device.compute_units) break;
    tile_m = rows;
    tile_n = columns;
  }
  return {{"WARPGROUPS", tile_m / 64},
          {"STRIPS", 1},
          {"TILE_N", tile_n},
          {"STAGES", tile_n == 256 ? 4 : 6},
          {"RESIDENT", 1},
          {"SPLIT_K", default_split_k(problem, device, tile_m, tile_n, 1)},
          {"BAND", default_band(problem, tile_m)}};
}

// One instruction names every sum, and the preprocessor cannot count that far.
void define_operand_lists(Planner& planner, int sums) {
  std::vector<std::string> registers;
  std::vector<std::string> operands;
  for (int i = 0; i < sums; ++i) {
    registers.push_back(fmt::format("%{}", i));
    operands.push_back(fmt::format("SUM_OPERAND(c[{}])", i));
  }
  planner.define("SUM_REGISTERS", fmt::format("\"{}\"", fmt::join(registers, ",")));
  planner.define("SUM_OPERANDS(c)", fmt::format("{}", fmt::join(operands, ", ")));
  planner.define("SLICE_REGISTERS", fmt::format("\"%{}, %{}\"", sums, sums + 1));
}

class Wgmma final : public Core {
 public:
  [[nodiscard]] std::string name() const override { return "wgmma"; }
  [[nodiscard]] Files files(Operands /*operands*/) const override {
    return {"gemm/tensor/fragments.cl", "gemm/tensor/copy_engine.cl", "gemm/tensor/wgmma.cl"};
  }

  [[nodiscard]] Files prelude() const override { return {"gemm/tensor/ptx.cl"}; }
  [[nodiscard]] bool portable() const override { return false; }

  [[nodiscard]] Answer offer(const Gemm& problem, const Device& device,
                             Operands /*operands*/) const override {
    if (device.ptx_level != 90) return Declined("needs NVIDIA's own driver and a Hopper GPU");
    if (problem.type == Type::f32 || problem.type == Type::f64) {
      return Declined("wgmma takes only f16, bf16, tf32 and i8");
    }
    return Offer{wgmma_space(problem, device), wgmma_default(problem, device), Promise::excellent};
  }

  MainKernel prepare(Planner& planner, const Config& config) const override {
    pack_for_tensor_cores(planner);
    planner.split_k(config.at("SPLIT_K"), line_bytes / size_of(planner.problem().type));
    planner.visit_in_bands(config.at("BAND"));
    planner.define(config, {"WARPGROUPS", "STRIPS", "TILE_N", "STAGES"});
    planner.define("A_TRANSPOSED", planner.a().k_major ? 0 : 1);
    planner.define("B_TRANSPOSED", planner.b().k_major ? 0 : 1);
    define_operand_lists(planner, config.at("TILE_N") / 2);

    const std::int64_t warpgroups = config.at("WARPGROUPS");
    const std::int64_t groups =
        std::min(planner.tiles(warpgroups * config.at("STRIPS") * 64, config.at("TILE_N")),
                 planner.device().compute_units * config.at("RESIDENT"));
    const std::int64_t maps = planner.reserve_scratch(groups * 2 * map_bytes);
    return {.name = "wgmma",
            .groups = groups,
            .group_size = warpgroups * 128 + 32,
            .arguments = {Role::scratch, maps},
            .needs_sm90a = true};
  }
};

}  // namespace

const Core& wgmma_core() {
  static const Wgmma core;
  return core;
}

}  // namespace clsweep::gemm
