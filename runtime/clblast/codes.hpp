// The enumerations of CLBlast's binary interface. Their names are part of its C++ symbols, and its
// C functions take the same numbers.
#pragma once

// NOLINTBEGIN(performance-enum-size): they are passed as int
namespace clblast {

enum class Layout { row_major = 101, column_major = 102 };
enum class Transpose { no = 111, yes = 112, conjugate = 113 };
enum class Triangle : int;
enum class Diagonal : int;
enum class Side : int;
enum class Precision : int;
enum class KernelMode { cross_correlation = 151, convolution = 152 };

// OpenCL's own codes pass through too. Where A has a code, those of B and C follow it.
enum class StatusCode {
  success = 0,
  out_of_host_memory = -6,
  invalid_value = -30,
  invalid_queue = -36,
  not_implemented = -1024,
  invalid_matrix_a = -1022,
  invalid_dimension = -1017,
  invalid_leading_dimension_a = -1016,
  insufficient_memory_a = -1011,
  insufficient_temporary_memory = -2050,
  invalid_batch_count = -2049,
  no_double_precision = -2044,
  unknown_error = -2040,
};

}  // namespace clblast
// NOLINTEND(performance-enum-size)
