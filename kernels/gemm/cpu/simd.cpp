#include "kernels/gemm/cpu/simd.hpp"

namespace clsweep::gemm {

std::optional<Declined> objection_to_simd(const Device& device) {
  if (device.type != DeviceType::cpu) return Declined("the device is not a CPU");
  if (device.emulates_gpu)
    return Declined("the driver gives its SIMD lanes to work-items, as a GPU does");
  return std::nullopt;
}

int native_width(Type type, const Device& device) {
  return largest_within({4, 8, 16}, device.vector_bytes / size_of(sum_type(type)));
}

int width_for(std::int64_t size, Type type, const Device& device) {
  return std::min(native_width(type, device), largest_within({4, 8, 16}, 2 * size - 1));
}

void prefer_to_fit_registers(Space& space, const Formula& vectors, const Formula& width, Type type,
                             const Device& device) {
  // AVX2 has 16 vector registers; AVX-512 and NEON have 32.
  const std::int64_t registers = device.vector_bytes == 32 ? 16 : 32;
  const auto spread =
      ceil_div(width * size_of(sum_type(type)), std::max<std::int64_t>(device.vector_bytes, 16));
  space.prefer("the sums and one step of an operand fit the registers",
               vectors * spread <= registers - 1);
}

std::int64_t even_block(std::int64_t size, std::int64_t limit, std::int64_t unit) {
  return round_up(ceil_div(size, ceil_div(size, round_up(limit, unit))), unit);
}

double registers_for(std::int64_t width, Type type, const Rates& rates) {
  return std::max(real(width * size_of(sum_type(type))) / (2 * rates.vector_lanes), 1.0);
}

// A core does two multiply-adds and two loads a cycle, and a sum is ready after four.
double step_cycles(double rows, double vectors, bool from_second_cache) {
  const double loads = std::max((rows + vectors) / 2, from_second_cache ? 1.3 * vectors : 0);
  return overlapped(rows * vectors / 2, loads, 4);
}

double storing_cycles(Type type, Activation activation) {
  return 3 + (activation >= Activation::tanh ? 12 : 0) + (size_of(type) < 4 ? 4 : 0);
}

double turns_of_a_core(double blocks, double filled, const Rates& rates) {
  constexpr double straggling = 0.06;  // cores do not end together
  return std::max(std::ceil(blocks / rates.units) * filled, 1.0) + straggling;
}

}  // namespace clsweep::gemm
