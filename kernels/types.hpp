#pragma once

#include <cstdint>

#include "os/text.hpp"

namespace clsweep {

enum class Type : std::uint8_t { f32, f64, f16, bf16, tf32, i8, i32 };
inline constexpr Names<Type, 7> type_names{{"f32", "f64", "f16", "bf16", "tf32", "i8", "i32"}};

enum class Activation : std::uint8_t { none, relu, relu6, tanh, sigmoid, gelu };
inline constexpr Names<Activation, 6> activation_names{
    {"none", "relu", "relu6", "tanh", "sigmoid", "gelu"}};

constexpr std::int64_t size_of(Type type) {
  constexpr std::array sizes{4, 8, 2, 2, 4, 1, 4};
  return sizes.at(static_cast<std::size_t>(type));
}

// What products of this type are added up in.
constexpr Type sum_type(Type input) {
  if (input == Type::i8) return Type::i32;
  return input == Type::f64 ? Type::f64 : Type::f32;
}

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
constexpr std::int64_t round_up(std::int64_t a, std::int64_t b) { return ceil_div(a, b) * b; }

}  // namespace clsweep
