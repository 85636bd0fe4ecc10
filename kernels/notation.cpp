#include "kernels/notation.hpp"

#include <fmt/format.h>

#include "kernels/words.hpp"
#include "os/error.hpp"

namespace clsweep {
namespace {

template <Operation Op>
constexpr auto field_table = fields_of(Op());

bool asks_for_all(const ProblemWords& words, const Key& key) {
  return key.takes_all && lower_case(words.text(std::string(key.name))) == "all";
}

// Nothing if the key keeps its default.
std::vector<std::int64_t> numbers_given(const ProblemWords& words, const Key& key, RangeEnd end) {
  const std::string name(key.name);
  if (!words.has(name) && key.required) throw InputError(fmt::format("key '{}' is missing", name));
  if (!words.has(name) || asks_for_all(words, key)) return {};
  if (key.takes_range) return {words.end_of_range(name, end)};
  if (key.words.empty()) return words.sizes(name, key.count(), key.least);
  const auto found = std::ranges::find(key.words, lower_case(words.text(name)));
  if (found != key.words.end()) return {found - key.words.begin()};
  throw InputError(fmt::format("{}={} must be one of {}", name, words.text(name),
                               fmt::join(offered_words(key), " ")));
}

template <Operation Op>
std::vector<std::string_view> keys_with_ranges() {
  std::vector<std::string_view> names;
  for (const Field<Op>& field : field_table<Op>) {
    if (field.key.takes_range) names.push_back(field.key.name);
  }
  return names;
}

// Returns whether the backward passes are wanted too.
template <Operation Op>
bool read_fields(const ProblemWords& words, RangeEnd end, Op& problem) {
  std::array<std::string_view, field_table<Op>.size()> names;
  std::ranges::transform(field_table<Op>, names.begin(), [](const auto& f) { return f.key.name; });
  words.allow_only(names);
  bool all = false;
  for (const Field<Op>& field : field_table<Op>) {
    if (!field.key.takes_range && words.has_range(std::string(field.key.name))) {
      throw InputError(fmt::format("key '{}' takes no range; those that do are {}", field.key.name,
                                   fmt::join(keys_with_ranges<Op>(), " ")));
    }
    const auto numbers = numbers_given(words, field.key, end);
    for (std::size_t i = 0; i < numbers.size(); ++i) field.members.at(i).set(problem, numbers[i]);
    all = all || asks_for_all(words, field.key);
  }
  for (const Field<Op>& field : field_table<Op>) {
    if (field.applies != nullptr && words.has(std::string(field.key.name)) &&
        !field.applies(problem))
      throw InputError(fmt::format("key '{}' is only for {}", field.key.name, field.condition));
  }
  validate(problem);
  return all;
}

// In its shortest form, and not at all if it has its default.
void write_key(std::string& text, const Key& key, std::span<const std::int64_t> numbers) {
  const auto out = std::back_inserter(text);
  if (!key.words.empty()) {
    if (numbers[0] != 0) fmt::format_to(out, " {}={}", key.name, key.words[numbers[0]]);
    return;
  }
  while (numbers.size() > 1 &&
         std::ranges::equal(numbers.first(numbers.size() / 2), numbers.last(numbers.size() / 2)))
    numbers = numbers.first(numbers.size() / 2);
  if (key.required || numbers.size() > 1 || numbers[0] != key.least)
    fmt::format_to(out, " {}={}", key.name, fmt::join(numbers, "x"));
}

template <Operation Op>
std::string written(const Op& smallest, const Op& problem) {
  std::string text(Op::name);
  for (const Field<Op>& field : field_table<Op>) {
    std::array<std::int64_t, max_numbers> numbers{};
    const std::size_t count = field.key.count();
    for (std::size_t i = 0; i < count; ++i) numbers.at(i) = field.members.at(i).get(problem);
    const std::int64_t least = field.members.front().get(smallest);
    if (least == numbers.front()) {
      write_key(text, field.key, std::span(numbers).first(count));
    } else {
      fmt::format_to(std::back_inserter(text), " {}={}..{}", field.key.name, least,
                     numbers.front());
    }
  }
  return text;
}

}  // namespace

std::vector<WorkloadEntry> parse_entries(std::string_view text) {
  const ProblemWords words(text, operation_names);
  const auto read = [&](RangeEnd end) {
    Problem problem = find_operation(words.operation()).value();
    const bool all =
        by_operation(problem, [&](auto& operation) { return read_fields(words, end, operation); });
    return std::pair(problem, all);
  };
  // If both ends are valid, so is all that lies between.
  const auto [largest, all] = read(RangeEnd::most);
  const Sizes least = sizes_of(contains(text, "..") ? read(RangeEnd::least).first : largest);
  require_whole_blocks({largest, least});
  std::vector entries{
      WorkloadEntry::of({largest, least}, words.sizes("count", 1, 1).front(), words.text("name"))};
  if (all) std::ranges::move(backward_passes(entries.front()), std::back_inserter(entries));
  return entries;
}

Range parse_range(std::string_view text) {
  const auto entries = parse_entries(text);
  if (entries.size() > 1)
    throw InputError("pass=all stands for three problems, and one is wanted here");
  return entries.front().range();
}

Problem parse_problem(std::string_view text) {
  const Range range = parse_range(text);
  if (!range.is_single())
    throw InputError("a range stands for many problems, and one is wanted here");
  return range.largest;
}

std::vector<WorkloadEntry> backward_passes(const WorkloadEntry& entry) {
  const Range range = entry.range();
  const auto smallest = backward_passes(range.at(range.least));
  std::vector<WorkloadEntry> passes;
  for (const Problem& largest : backward_passes(range.largest)) {
    passes.push_back(WorkloadEntry::of({largest, sizes_of(smallest.at(passes.size()))}, entry.count,
                                       entry.name));
  }
  return passes;
}

std::string to_string(const Problem& problem) {
  return by_operation(problem, [](const auto& operation) { return written(operation, operation); });
}

std::string to_string(const Range& range) {
  return by_operation(range.largest, [&]<typename Op>(const Op& largest) {
    return written(std::get<Op>(range.at(range.least)), largest);
  });
}

std::string to_string(const WorkloadEntry& entry) {
  std::string text = to_string(entry.range());
  if (entry.count != 1) text += fmt::format(" count={}", entry.count);
  if (!entry.name.empty()) text += " name=" + entry.name;
  return text;
}

std::string without_key_const(std::string text) {
  const std::size_t start = text.find(" const=");
  return start == std::string::npos ? text : text.erase(start, text.find(' ', start + 1) - start);
}

std::vector<Key> keys_of(const Problem& problem) {
  std::vector<Key> keys;
  by_operation(problem, [&]<typename Op>(const Op&) {
    for (const Field<Op>& field : field_table<Op>) keys.push_back(field.key);
  });
  return keys;
}

std::vector<std::string_view> offered_words(const Key& key) {
  std::vector<std::string_view> words;
  for (std::size_t i = 0; i < key.words.size(); ++i) {
    if ((key.unoffered >> i & 1U) == 0) words.push_back(key.words[i]);
  }
  if (key.takes_all) words.emplace_back("all");
  return words;
}

std::map<std::string, std::int64_t> numbers_of(const Problem& problem) {
  std::map<std::string, std::int64_t> numbers;
  by_operation(problem, [&]<typename Op>(const Op& operation) {
    const auto add = [&](const auto& members) {
      for (const Member<Op>& member : members) {
        if (member.get != nullptr) numbers.emplace(member.name, member.get(operation));
      }
    };
    for (const Field<Op>& field : field_table<Op>) add(field.members);
    add(derived_sizes(operation));
  });
  return numbers;
}

}  // namespace clsweep
