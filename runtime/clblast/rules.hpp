// CLBlast's rules for arguments, in the order in which it applies them. All throw a Refusal.
#pragma once

#include "runtime/clblast/routines.hpp"

namespace clsweep::drop_in {

// Half precision is not refused: our kernels need no extension for it.
std::shared_ptr<Runner> runner_for(const Target& target);

// Our sizes are signed. One that is too large for them is too large for any buffer.
std::int64_t narrowed(std::size_t size);

Gemm problem_of(Type type, const Shape& shape, std::size_t batch);

// `elements` are counted from the start of the buffer.
void require_room(Role role, cl_mem buffer, Type type, double elements);
void require_matrices(const Gemm& problem, Role role, const Operand& operand,
                      bool any_leading_dimension = false);

// Throws an InputError if our kernels cannot take it.
Invocation invocation_of(const Gemm& problem, const Scalars& scalars, const Operands& operands,
                         const Ordering& ordering);

}  // namespace clsweep::drop_in
