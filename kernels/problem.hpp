// A problem of any operation. The layers above kernels/ need only the functions here.
#pragma once

#include <variant>

#include "device/device.hpp"
#include "kernels/conv/conv.hpp"
#include "kernels/gemm/gemm.hpp"

namespace clsweep {

using Problem = std::variant<Gemm, Conv>;

Type type_of(const Problem& problem);
Tensor tensor(const Problem& problem, Role role);
std::string_view name_of(const Problem& problem, Role role);
// A convolution's are those of the direct algorithm.
double flops(const Problem& problem);

// Throws an InputError that names the cause.
void require_fit(const Problem& problem, const Device& device);

// Only problems of one kind can borrow each other's configs.
std::string kind_of(const Problem& problem);

// How unlike two problems are to a kernel, or nothing if one's config is no guide to the other's.
std::optional<double> distance(const Problem& a, const Problem& b);

// Half the work, in a problem that runs the same programs. Nothing if it cannot be made smaller.
std::optional<Problem> halved(const Problem& problem);

// The gradients of both inputs, if the problem is a forward one that can be trained.
std::vector<Problem> backward_passes(const Problem& problem);

}  // namespace clsweep
