// Small parts for writing a plan's launches.
#pragma once

#include <fmt/core.h>

#include "kernels/family.hpp"
#include "kernels/source_text.hpp"

namespace clsweep {

std::string definition(std::string_view name, const auto& value) {
  return fmt::format("#define {} {}\n", name, value);
}

// What types.cl and epilogue.cl need.
std::string type_definitions(Type input, Type output, Activation activation = Activation::none);

// Throws Declined if it does not fit.
std::int32_t as_int(std::int64_t value);

using KernelArguments = std::vector<Argument>;
void append(KernelArguments& arguments, const KernelArguments& more);

// A tensor's buffer and offset. The caller's offsets are bound at each call.
KernelArguments pointer_to(Role buffer, std::int64_t scratch_offset = 0);
// Not every driver takes a null buffer, so A stands in for an absent bias.
KernelArguments pointer_to_bias(bool present);

// For SCALAR_PARAMETERS. See epilogue.cl.
KernelArguments scalars_for(Activation activation,
                            std::array<Scalar, 2> factors = {Scalar::alpha, Scalar::beta});

// For kernels whose work-group size is not tuned.
std::int64_t helper_group_size(const Device& device);

// Numbers that a kernel gets either compiled in or as arguments.
class Geometry {
 public:
  explicit Geometry(bool fixed) : fixed_(fixed) {}

  // The text that stands for the number in the kernel's body.
  std::string operator()(std::int64_t value);
  std::string at_run_time(std::int64_t value);

  // Defines GEOMETRY_PARAMETERS, the declarations that match arguments().
  [[nodiscard]] std::string parameters() const;
  [[nodiscard]] const KernelArguments& arguments() const { return arguments_; }

 private:
  bool fixed_;
  std::size_t count_ = 0;
  KernelArguments arguments_;
};

}  // namespace clsweep
