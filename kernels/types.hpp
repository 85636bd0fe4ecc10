#pragma once

#include <cstdint>

#include "os/text.hpp"

namespace clsweep {

// The last five are GGUF's blocks of quantised weights.
enum class Type : std::uint8_t { f32, f64, f16, bf16, tf32, i8, i32, q8_0, q4_0, q5_0, q4_k, q6_k };
inline constexpr Names<Type, 12> type_names{
    {"f32", "f64", "f16", "bf16", "tf32", "i8", "i32", "q8_0", "q4_0", "q5_0", "q4_k", "q6_k"}};
inline constexpr Names<Type, 6> input_type_names{{"f32", "f64", "f16", "bf16", "tf32", "i8"}};

enum class Activation : std::uint8_t {
  none,
  relu,
  relu6,
  tanh,
  sigmoid,
  gelu,
  silu,
  gelu_tanh,
  leaky_relu,
  hardswish,
  mish
};
inline constexpr Names<Activation, 11> activation_names{{"none", "relu", "relu6", "tanh", "sigmoid",
                                                         "gelu", "silu", "gelu_tanh", "leaky_relu",
                                                         "hardswish", "mish"}};

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
constexpr std::int64_t round_up(std::int64_t a, std::int64_t b) { return ceil_div(a, b) * b; }

// A type is stored in blocks: so many values in so many bytes.
struct Block {
  std::int64_t values;
  std::int64_t bytes;
};

constexpr Block block_of(Type type) {
  constexpr std::array<Block, type_names.all.size()> blocks{{{1, 4},
                                                             {1, 8},
                                                             {1, 2},
                                                             {1, 2},
                                                             {1, 4},
                                                             {1, 1},
                                                             {1, 4},
                                                             {32, 34},
                                                             {32, 18},
                                                             {32, 22},
                                                             {256, 144},
                                                             {256, 210}}};
  return blocks.at(static_cast<std::size_t>(type));
}

constexpr bool is_quantised(Type type) { return block_of(type).values > 1; }

constexpr std::int64_t bytes_of(Type type, std::int64_t values) {
  return ceil_div(values, block_of(type).values) * block_of(type).bytes;
}

// Of one value, or of the block that holds it.
constexpr std::int64_t size_of(Type type) { return block_of(type).bytes; }

// What products of this type are added up in.
constexpr Type sum_type(Type input) {
  if (input == Type::i8) return Type::i32;
  return input == Type::f64 ? Type::f64 : Type::f32;
}

}  // namespace clsweep
