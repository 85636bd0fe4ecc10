// The rows in which an operation states its keys. Parsing, printing, help, completion and the names
// in family files all follow from them.
#pragma once

#include <span>

#include "kernels/types.hpp"

namespace clsweep {

// The most numbers that one key holds, as in pad=TOPxLEFTxBOTTOMxRIGHT.
inline constexpr std::size_t max_numbers = 4;

// A key of the notation. Its value is one of some words, or else sizes joined by "x".
struct Key {
  std::string_view name;
  std::span<const std::string_view> words;  // the first is the default
  std::uint32_t unoffered = 0;              // a bit for each word that validation refuses
  bool takes_all = false;                   // "all" adds the backward passes
  bool required = false;
  bool takes_range = false;  // as in m=1..512
  std::int64_t least = 1;    // of a size, and its default
  // What family files call each of its numbers.
  std::array<std::string_view, max_numbers> numbers;
  // Of sizes that a user's kernel must be told of, unless they have their default.
  std::string_view meaning;

  [[nodiscard]] constexpr std::size_t count() const {
    return std::ranges::find(numbers, "") - numbers.begin();
  }
};

// One member of an operation, as a number.
template <typename Op>
struct Member {
  std::string_view name;
  std::int64_t (*get)(const Op&) = nullptr;
  void (*set)(Op&, std::int64_t) = nullptr;
};

template <typename Op>
struct Field {
  Key key;
  std::array<Member<Op>, max_numbers> members;
  bool (*applies)(const Op&) = nullptr;
  std::string_view condition;  // in words

  [[nodiscard]] constexpr Field only_for(std::string_view what, bool (*test)(const Op&)) const {
    return {key, members, test, what};
  }
  [[nodiscard]] constexpr Field except(auto... values) const {
    Field field = *this;
    field.key.unoffered = ((1U << static_cast<unsigned>(values)) | ...);
    return field;
  }
  [[nodiscard]] constexpr Field set_by(void (*set)(Op&, std::int64_t)) const {
    Field field = *this;
    field.members.front().set = set;
    return field;
  }
  [[nodiscard]] constexpr Field or_range() const {
    Field field = *this;
    field.key.takes_range = true;
    return field;
  }
  [[nodiscard]] constexpr Field or_all() const {
    Field field = *this;
    field.key.takes_all = true;
    return field;
  }
};

// Makes the rows. A `path` leads from the operation to a member.
template <typename Op>
struct Rows {
  template <auto... path>
  static constexpr Member<Op> member(std::string_view name) {
    return {name, [](const Op& p) { return static_cast<std::int64_t>((p.*....*path)); },
            [](Op& p, std::int64_t value) {
              auto& target = (p.*....*path);
              target = static_cast<std::remove_reference_t<decltype(target)>>(value);
            }};
  }

  template <auto... path>
  static constexpr Field<Op> size(std::string_view name) {
    return {{.name = name, .required = true, .numbers = {name}}, {member<path...>(name)}};
  }

  static constexpr Field<Op> optional_sizes(std::string_view name, std::string_view meaning,
                                            std::int64_t least, auto... members) {
    return {{.name = name, .least = least, .numbers = {members.name...}, .meaning = meaning},
            {members...}};
  }

  template <auto... path>
  static constexpr Field<Op> choice(std::string_view name, const auto& names) {
    return {{.name = name, .words = names.all, .numbers = {name}}, {member<path...>(name)}};
  }
};

inline constexpr Names<bool, 2> flag_names{{"0", "1"}};

}  // namespace clsweep
