#include "kernels/source_text.hpp"

#include <utility>

#include "kernels/launches.hpp"

namespace clsweep {
namespace {

template <typename Enum, std::size_t size>
std::string numbers_for(const Names<Enum, size>& names) {
  std::string text;
  for (std::size_t i = 0; i < size; ++i)
    text += definition(upper_case(std::string(names.all[i])), i);
  return text;
}

std::string common_start() {
  std::string text = numbers_for(type_names) + numbers_for(activation_names) +
                     definition("BIAS_PER_COLUMN", static_cast<int>(Bias::per_column)) +
                     definition("BIAS_PER_ROW", static_cast<int>(Bias::per_row));
  for (const auto* file : {"common/macros.cl", "common/types.cl", "common/compilers.cl"})
    text += kernel_file(file);
  return text;
}

// Of the string literal that starts at `start`. PTX in one may hold what looks like a comment.
std::size_t end_of_literal(std::string_view text, std::size_t start) {
  std::size_t at = start + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

}  // namespace

std::string program_from(const Files& files) {
  static const std::string start = common_start();
  std::string text = start;
  for (const auto file : files) text += kernel_file(file);
  return text;
}

std::string without_comments(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  std::size_t kept = 0;
  for (std::size_t at = 0; at + 1 < text.size();) {
    if (text[at] == '"') {
      at = end_of_literal(text, at);
    } else if (text[at] == '/' && (text[at + 1] == '/' || text[at + 1] == '*')) {
      result += text.substr(kept, at - kept);
      const bool block = text[at + 1] == '*';
      if (block) result += ' ';
      const std::size_t end = text.find(block ? "*/" : "\n", at + 2);
      kept = at = end == std::string_view::npos ? text.size() : end + (block ? 2 : 0);
    } else {
      ++at;
    }
  }
  return result += text.substr(kept);
}

std::string bare_code(std::string_view text) {
  const std::string code = without_comments(text);
  std::string result;
  result.reserve(code.size());
  bool in_directive = false;
  bool after_blank = false;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const char letter = code[at];
    if (letter == '\n' && in_directive) {
      result += letter;
      in_directive = after_blank = false;
    } else if (letter == ' ' || letter == '\n' || (letter == '\\' && code[at + 1] == '\n')) {
      at += letter == '\\' ? 1 : 0;
      after_blank = !result.empty() && result.back() != '\n';
    } else {
      if (std::exchange(after_blank, false)) result += ' ';
      in_directive = in_directive || letter == '#';
      const std::size_t length = letter == '"' ? end_of_literal(code, at) - at : 1;
      result.append(code, at, length);
      at += length - 1;
    }
  }
  return result;
}

}  // namespace clsweep
