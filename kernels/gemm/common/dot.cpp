#include "kernels/gemm/common/dot.hpp"

#include "device/quirks.hpp"

namespace clsweep::gemm {
namespace {

// AMD's own driver names a device after its chip.
bool is_among_chips(const Device& device, std::initializer_list<std::string_view> chips) {
  return device.implementation == "amd" &&
         std::ranges::any_of(chips, [&](auto chip) { return device.name.starts_with(chip); });
}

}  // namespace

std::vector<int> dots_for(const Gemm& problem, const Device& device) {
  std::vector<int> dots{0};
  const auto offer = [&](Dot dot, bool is_there) {
    if (is_there) dots.push_back(static_cast<int>(dot));
  };
  const bool is_later_rdna = is_among_chips(device, {"gfx103", "gfx11", "gfx12"});
  // CDNA has this for f16 too, but some of its chips take denormal halves for zero.
  offer(Dot::amd, problem.type == Type::f16 && is_later_rdna);
  if (problem.type != Type::i8) return dots;
  offer(Dot::khronos, device.has("cl_khr_integer_dot_product"));
  offer(Dot::arm, device.has("cl_arm_integer_dot_product_int8"));
  offer(Dot::ptx, device.ptx_level >= 61);
  offer(Dot::amd, is_later_rdna || is_among_chips(device, {"gfx906", "gfx908", "gfx90a", "gfx94",
                                                           "gfx95", "gfx1011", "gfx1012"}));
  return dots;
}

// A CPU's drivers offer the Khronos one, but do better with SIMD vectors.
int default_dot(const Gemm& problem, const Device& device) {
  const bool pays =
      device.type != DeviceType::cpu && !has_quirk(device, Quirk::emulates_dot_products);
  return pays ? dots_for(problem, device).back() : 0;
}

}  // namespace clsweep::gemm
