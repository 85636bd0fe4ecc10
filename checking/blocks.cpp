#include "checking/blocks.hpp"

#include <cmath>

#include "checking/numbers.hpp"
#include "checking/reference.hpp"

namespace clsweep {
namespace {

constexpr int q6_k_scales = 192, q6_k_factor = 208;

// Written value by value, so that it shares no mistake with the kernels, which work on words.
class BlockReader {
 public:
  explicit BlockReader(const std::byte* from) : from_(from) {}

  [[nodiscard]] double q8_0(int i) const { return half(0) * signed_byte(2 + i); }
  [[nodiscard]] double q4_0(int i) const { return half(0) * (bits(2 + i % 16, i / 16 * 4, 4) - 8); }
  [[nodiscard]] double q5_0(int i) const {
    return half(0) * (bits(6 + i % 16, i / 16 * 4, 4) + 16 * bits(2 + i / 8, i % 8, 1) - 16);
  }

  [[nodiscard]] double q4_k(int i) const {
    const int part = i / 32;
    const auto six_bits = [&](int first, int shift) {
      return part < 4 ? bits(first + part, 0, 6)
                      : bits(8 + part, shift, 4) + 16 * bits(first + part - 4, 6, 2);
    };
    const int code = bits(16 + i / 64 * 32 + i % 32, part % 2 * 4, 4);
    return static_cast<float>(half(0) * six_bits(4, 0) * code - half(2) * six_bits(8, 4));
  }

  [[nodiscard]] double q6_k(int i) const {
    const int low = bits(i / 128 * 64 + i % 64, i % 128 / 64 * 4, 4);
    const int high = bits(128 + i / 128 * 32 + i % 32, i % 128 / 32 * 2, 2);
    return half(q6_k_factor) * signed_byte(q6_k_scales + i / 16) * (low + 16 * high - 32);
  }

 private:
  [[nodiscard]] int bits(int byte, int first, int count) const {
    return std::to_integer<int>(from_[byte]) >> first & ((1 << count) - 1);
  }
  [[nodiscard]] int signed_byte(int byte) const {
    return bits(byte, 0, 7) - 128 * bits(byte, 7, 1);
  }
  [[nodiscard]] double half(int byte) const {
    double value = 0;
    decode(Type::f16, from_ + byte, {&value, 1});
    return value;
  }

  const std::byte* from_;
};

}  // namespace

void decode_block(Type type, const std::byte* from, std::span<double> values) {
  constexpr std::array formats{&BlockReader::q8_0, &BlockReader::q4_0, &BlockReader::q5_0,
                               &BlockReader::q4_k, &BlockReader::q6_k};
  const auto value_at =
      formats.at(static_cast<std::size_t>(type) - static_cast<std::size_t>(Type::q8_0));
  for (int i = 0; double& value : values) value = (BlockReader(from).*value_at)(i++);
}

std::vector<std::byte> random_block(Type type, std::uint64_t seed, bool exact) {
  std::vector<std::byte> block(size_of(type));
  for (std::size_t i = 0; i < block.size(); ++i)
    block[i] = static_cast<std::byte>(scramble(Role::b, seed, i));
  const auto set_factor = [&](int byte, double size) {
    const std::uint64_t bits = scramble(Role::scale, seed, byte);
    const double fraction = static_cast<double>(exact ? bits % 2 * 1024 : bits % 1024) / 1024;
    encode(Type::f16, (bits >> 63 == 0 ? size : -size) * (1 + fraction), &block.at(byte));
  };
  if (type == Type::q4_k) {
    // Both factors are then equal, so that a weight is a small multiple of one.
    set_factor(0, exact ? 0x1p-6 : 0x1p-9);
    set_factor(2, 0x1p-7);
    if (exact) std::copy_n(block.begin(), 2, block.begin() + 2);
    for (int i = 4; exact && i < 8; ++i) block[i] &= std::byte{15};
  } else if (type == Type::q6_k) {
    set_factor(q6_k_factor, exact ? 0x1p-6 : 0x1p-12);
    for (int i = q6_k_scales; exact && i < q6_k_factor; ++i)
      block[i] = static_cast<std::byte>(std::to_integer<int>(block[i]) % 15 - 7);
  } else {
    set_factor(0, type == Type::q8_0 ? 0x1p-7 : type == Type::q5_0 ? 0x1p-4 : 0x1p-3);
  }
  return block;
}

}  // namespace clsweep
