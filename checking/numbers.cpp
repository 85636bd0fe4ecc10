#include "checking/numbers.hpp"

#include <Eigen/Core>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "checking/blocks.hpp"

namespace clsweep {
namespace {

template <typename Stored>
void put(Stored value, std::byte* to) {
  std::memcpy(to, &value, sizeof value);
}

template <typename Stored>
void get_all(const std::byte* from, std::span<double> values, const auto& convert) {
  for (double& value : values) {
    Stored stored;
    std::memcpy(&stored, from, sizeof stored);
    from += sizeof stored;
    value = convert(stored);
  }
}

// A table, since checks decode millions of these.
template <typename Narrow>
void get_all_narrow(const std::byte* from, std::span<double> values) {
  static const std::vector<float> table = [] {
    std::vector<float> all(1 << 16);
    for (std::size_t bits = 0; bits < all.size(); ++bits) {
      all[bits] = Eigen::numext::bit_cast<Narrow>(static_cast<std::uint16_t>(bits));
    }
    return all;
  }();
  get_all<std::uint16_t>(from, values, [](std::uint16_t bits) { return table[bits]; });
}

}  // namespace

void encode(Type type, double value, std::byte* to) {
  switch (type) {
    case Type::f32:
    case Type::tf32:
      return put(static_cast<float>(value), to);
    case Type::f64:
      return put(value, to);
    case Type::f16:
      return put(Eigen::half(static_cast<float>(value)), to);
    case Type::bf16:
      return put(Eigen::bfloat16(static_cast<float>(value)), to);
    case Type::i8:
      return put(static_cast<std::int8_t>(std::lrint(std::clamp(value, -128.0, 127.0))), to);
    case Type::i32:
      return put(static_cast<std::int32_t>(std::llrint(value)), to);
    default:
      throw std::logic_error("quantised weights come only in blocks");
  }
}

void decode(Type type, const std::byte* from, std::span<double> values) {
  switch (type) {
    case Type::f32:
    case Type::tf32:
      return get_all<float>(from, values, std::identity());
    case Type::f64:
      return get_all<double>(from, values, std::identity());
    case Type::f16:
      return get_all_narrow<Eigen::half>(from, values);
    case Type::bf16:
      return get_all_narrow<Eigen::bfloat16>(from, values);
    case Type::i8:
      return get_all<std::int8_t>(from, values, std::identity());
    case Type::i32:
      return get_all<std::int32_t>(from, values, std::identity());
    default:
      for (const auto [count, bytes] = block_of(type); !values.empty(); from += bytes) {
        decode_block(type, from, values.first(count));
        values = values.subspan(count);
      }
  }
}

double rounded_to(Type type, double value) {
  std::array<std::byte, sizeof(double)> stored{};
  encode(type, value, stored.data());
  decode(type, stored.data(), {&value, 1});
  return value;
}

double unit_roundoff(Type type) {
  if (type == Type::f64) return 0x1p-53;
  if (type == Type::f16) return 0x1p-11;
  return type == Type::bf16 ? 0x1p-8 : 0x1p-24;
}

}  // namespace clsweep
