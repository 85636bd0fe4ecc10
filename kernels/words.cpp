#include "kernels/words.hpp"

#include <fmt/format.h>

#include "kernels/tensor.hpp"
#include "os/error.hpp"
#include "os/spelling.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_text_bytes = 1000;

// Blanks around "=", and around the dots of a range, do not part words.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  bool apart = true;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char letter = text.front();
    if (std::string_view(" \t\r\n,;").find(letter) != std::string_view::npos) {
      apart = true;
      continue;
    }
    if (static_cast<unsigned char>(letter) < ' ') {
      throw InputError("the problem holds a control character; it must be plain UTF-8 text");
    }
    const bool joins =
        !words.empty() && (letter == '=' || words.back().ends_with('=') || text.starts_with("..") ||
                           (words.back().ends_with("..") && letter >= '0' && letter <= '9'));
    if (words.empty() || (apart && !joins)) words.emplace_back();
    words.back() += letter;
    apart = false;
  }
  return words;
}

}  // namespace

ProblemWords::ProblemWords(std::string_view text, std::span<const std::string_view> operations) {
  if (text.size() > max_text_bytes) {
    throw InputError(fmt::format("a problem may be at most {} bytes long", max_text_bytes));
  }
  const auto words = words_of(text);
  operation_ = words.empty() ? "" : lower_case(words.front());
  if (std::ranges::count(operations, operation_) == 0) {
    throw InputError(fmt::format("unknown operation '{}'; a problem starts with {}{}", operation_,
                                 fmt::join(operations, " or "),
                                 did_you_mean(operation_, {operations.begin(), operations.end()})));
  }
  for (std::size_t i = 1; i < words.size(); ++i) add(words[i]);
}

void ProblemWords::add(const std::string& word) {
  const auto equals = word.find('=');
  if (equals == std::string::npos)
    throw InputError(fmt::format("'{}' is not of the form key=value", word));
  const std::string key = lower_case(word.substr(0, equals));
  const std::string value = word.substr(equals + 1);
  if (value.empty() || contains(value, "="))
    throw InputError(fmt::format("key '{}' has no value", key));
  if (!values_.emplace(key, value).second)
    throw InputError(fmt::format("key '{}' is given twice", key));
}

void ProblemWords::allow_only(std::span<const std::string_view> keys) const {
  for (const auto& [key, value] : values_) {
    if (key == "count" || key == "name" || std::ranges::count(keys, key) > 0) continue;
    throw InputError(fmt::format("unknown key '{}'; the keys of {} are {} count name{}", key,
                                 operation_, fmt::join(keys, " "),
                                 did_you_mean(key, {keys.begin(), keys.end()})));
  }
}

std::vector<std::int64_t> ProblemWords::sizes(const std::string& key, std::size_t count,
                                              std::int64_t least) const {
  const std::string given = has(key) ? lower_case(text(key)) : std::to_string(least);
  std::vector<std::int64_t> numbers;
  for (std::size_t start = 0; start <= given.size();) {
    const auto end = std::min(given.find('x', start), given.size());
    numbers.push_back(to_number<std::int64_t>(given.substr(start, end - start)).value_or(-1));
    start = end + 1;
  }
  if (count % numbers.size() != 0 || std::ranges::min(numbers) < least ||
      std::ranges::max(numbers) > max_elements) {
    const std::array<std::string_view, 3> forms{"", ", or HxW", ", HxW or TOPxLEFTxBOTTOMxRIGHT"};
    throw InputError(fmt::format("{}={} must be a whole number from {} to {}{}", key, text(key),
                                 least, max_elements, forms.at(count / 2)));
  }
  for (std::size_t i = 0; numbers.size() < count; ++i) numbers.push_back(numbers[i]);
  return numbers;
}

std::int64_t ProblemWords::end_of_range(const std::string& key, RangeEnd end) const {
  if (!has_range(key)) return sizes(key, 1, 1).front();
  const std::string given = text(key);
  const std::size_t dots = given.find("..");
  const std::int64_t least = to_number<std::int64_t>(given.substr(0, dots)).value_or(0);
  const std::int64_t most = to_number<std::int64_t>(given.substr(dots + 2)).value_or(0);
  if (least < 1 || least > most || most > max_elements) {
    throw InputError(fmt::format(
        "{0}={1} must be two whole numbers from 1 to {2}, the smaller first, such as {0}=1..512",
        key, given, max_elements));
  }
  return end == RangeEnd::least ? least : most;
}

}  // namespace clsweep
