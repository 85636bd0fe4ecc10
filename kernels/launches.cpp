#include "kernels/launches.hpp"

#include <bit>
#include <utility>

namespace clsweep {

std::string type_definitions(Type input, Type output, Activation activation) {
  return definition("INPUT", static_cast<int>(input)) +
         definition("OUTPUT", static_cast<int>(output)) +
         definition("ACTIVATION", static_cast<int>(activation));
}

std::int32_t as_int(std::int64_t value) {
  if (!std::in_range<std::int32_t>(value))
    throw Declined("its scratch memory or its indexes would be too large");
  return static_cast<std::int32_t>(value);
}

void append(KernelArguments& arguments, const KernelArguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

KernelArguments pointer_to(Role buffer, std::int64_t scratch_offset) {
  return {buffer, buffer == Role::scratch ? Argument(scratch_offset) : OffsetOf{buffer}};
}

KernelArguments pointer_to_bias(bool present) { return pointer_to(present ? Role::bias : Role::a); }

KernelArguments scalars_for(Activation activation, std::array<Scalar, 2> factors) {
  KernelArguments scalars{factors[0], factors[1]};
  if (activation == Activation::leaky_relu) scalars.emplace_back(Scalar::slope);
  return scalars;
}

std::int64_t helper_group_size(const Device& device) {
  return std::bit_floor<unsigned>(std::min<std::int64_t>(128, device.max_group_size));
}

std::string Geometry::operator()(std::int64_t value) {
  return fixed_ ? std::to_string(as_int(value)) : at_run_time(value);
}

std::string Geometry::at_run_time(std::int64_t value) {
  const std::size_t place = count_++ % 4;
  if (place == 0) arguments_.emplace_back(Quad());
  std::get<Quad>(arguments_.back()).at(place) = as_int(value);
  return fmt::format("geometry_{}.s{}", arguments_.size() - 1, place);
}

std::string Geometry::parameters() const {
  std::string list;
  for (std::size_t i = 0; i < arguments_.size(); ++i)
    list += fmt::format("{}int4 geometry_{}", i == 0 ? "" : ", ", i);
  return definition("GEOMETRY_PARAMETERS", list);
}

}  // namespace clsweep
