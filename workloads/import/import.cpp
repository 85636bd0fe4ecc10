#include "workloads/import/import.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <utility>

namespace clsweep {
namespace {

constexpr std::string_view blanks = " \t";
constexpr std::size_t max_entries = 2'000'000;
constexpr std::size_t max_lines = 1 << 23;
constexpr std::size_t max_name_bytes = 200;
constexpr std::size_t lines_named = 20;

// A name that the notation reads back.
std::string one_word(std::string_view name) {
  std::size_t size = std::min(name.size(), max_name_bytes);
  while (size > 0 && size < name.size() && (name[size] & 0xC0) == 0x80) --size;  // a whole letter
  std::string word(name.substr(0, size));
  for (char& letter : word) {
    if (static_cast<unsigned char>(letter) <= ' ' || contains(",;=#", {&letter, 1})) letter = '_';
  }
  return word;
}

}  // namespace

std::string Import::switch_source(std::string source) {
  return std::exchange(source_, std::move(source));
}

void Import::at_line(std::size_t line, const std::function<void()>& read, std::int64_t repeats) {
  if (++attempts_ > max_entries) {
    throw InputError(fmt::format("{} holds more than {} entries", source_, max_entries));
  }
  line_ = line;
  repeats_ = repeats;
  dropped_.clear();
  try {
    read();
  } catch (const Inexpressible& reason) {
    remark(line, fmt::format("left out: {}", reason.what()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:{}: {}", source_, line, printable(error.what())));
  }
}

void Import::add(const Range& range, std::int64_t count, std::string_view name) {
  try {
    std::visit([](const auto& operation) { validate(operation); }, range.largest);
  } catch (const InputError& error) {
    throw Inexpressible(error.what());
  }
  const auto [position, is_new] = positions_.try_emplace(range, workload_.size());
  if (is_new) workload_.push_back(WorkloadEntry::of(range, 0, one_word(name)));
  require_at_least("count", workload_[position->second].count += count * repeats_, 1);
  for (const std::string& detail : dropped_) remark(line_, "read without " + detail);
  dropped_.clear();
}

void Import::drop(std::string_view detail) { dropped_.emplace_back(detail); }

void Import::remark(std::size_t line, const std::string& text) {
  Lines& lines = remarks_[{source_, printable(text.substr(0, 300))}];
  if (lines.last == line) return;
  lines.last = line;
  if (++lines.count <= lines_named) lines.first.push_back(line);
}

Workload Import::finish(const Warn& warn) {
  std::multimap<std::pair<std::string_view, std::size_t>, std::string> in_order;
  for (const auto& [key, lines] : remarks_) {
    const auto& [file, text] = key;
    const auto others = std::span(lines.first).subspan(1);
    const std::size_t unnamed = lines.count - lines.first.size();
    const std::string also =
        fmt::format(" (also line{} {}{})", others.size() > 1 ? "s" : "", fmt::join(others, ", "),
                    unnamed > 0 ? fmt::format(" and {} more", unnamed) : "");
    in_order.emplace(std::pair(std::string_view(file), lines.first.front()),
                     text + (others.empty() ? "" : also));
  }
  for (const auto& [place, text] : in_order)
    warn(fmt::format("{}:{}: {}", place.first, place.second, text));
  return std::move(workload_);
}

Pieces lines_of(std::string& text, const std::string& source) {
  // A bare carriage return would otherwise let a comment swallow the problems after it.
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  if (std::cmp_greater(std::ranges::count(text, '\n'), max_lines))
    throw InputError(fmt::format("{} has more than {} lines", source, max_lines));
  return split(text, '\n');
}

Pieces split(std::string_view text, char separator) {
  Pieces pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const auto end = std::min(text.find(separator, start), text.size());
    pieces.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

Pieces words_in(std::string_view text) {
  Pieces words;
  while (!(text = trimmed(text)).empty()) {
    std::size_t end = 0;
    for (bool quoted = false; end < text.size() && (quoted || !contains(blanks, {&text[end], 1}));
         ++end) {
      quoted ^= text[end] == '"';
    }
    words.push_back(text.substr(0, end));
    text.remove_prefix(end);
  }
  return words;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return (letter & 0x80) == 0; });
}

bool is_digits(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](char letter) { return letter >= '0' && letter <= '9'; });
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::int64_t whole_number(std::string_view key, std::string_view text) {
  const auto number = to_number<std::int64_t>(text);
  if (!number || *number < 0)
    throw InputError(fmt::format("{} '{:.40}' must be a whole number", key, text));
  if (*number > max_elements)
    throw Inexpressible(fmt::format("{} {} is above {}", key, *number, max_elements));
  return *number;
}

}  // namespace clsweep
