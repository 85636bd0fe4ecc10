#include "workloads/import/pasted.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <utility>

namespace clsweep {
namespace {

constexpr auto nowhere = std::string_view::npos;

bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != nowhere; }
bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
bool is_quote(char letter) { return letter == '"' || letter == '\'' || letter == '`'; }

// Pages and word processors have spaces and quotes of their own.
void make_plain(std::string& text) {
  if (is_ascii(text)) return;
  for (const auto& [fancy, plain] : {std::pair{"\xC2\xA0", " "},
                                     {"\xE2\x80\x9C", "\""},
                                     {"\xE2\x80\x9D", "\""},
                                     {"\xE2\x80\x98", "'"},
                                     {"\xE2\x80\x99", "'"}}) {
    boost::replace_all(text, fancy, plain);
  }
}

// A shell joins the words around the break only if they touch it. benchdnn's files also break an
// option's list of values anywhere.
void continue_line(std::string& text, std::string_view next) {
  text.pop_back();
  const std::size_t end = text.find_last_not_of(" \t") + 1;
  const bool touch = end == text.size() && !next.empty() && !is_blank(next.front());
  text.resize(end);
  next = trimmed(next);
  if (next.starts_with("> ")) next = trimmed(next.substr(1));  // the shell's second prompt
  const bool open = !text.empty() && is_one_of(text.back(), ",+=:");
  if (next.starts_with('-') || (!touch && !open)) text += ' ';
  text += next;
}

void take_count(PastedLine& line) {
  const auto end = line.text.find_first_not_of("0123456789");
  if (end == nowhere || !is_blank(line.text[end])) return;
  const auto count = to_number<std::int64_t>(std::string_view(line.text).substr(0, end));
  if (!count || *count < 1 || *count > max_elements) return;
  line.count = *count;
  line.text.erase(0, line.text.find_first_not_of(" \t", end));
}

// Just past the first word, from `start` on, that ends in the program's name.
std::size_t end_of_program(std::string_view text, std::string_view program, std::size_t start = 0) {
  while ((start = text.find(program, start)) != nowhere) {
    start += program.size();
    if (text.substr(start).starts_with(".exe")) start += 4;
    if (start == text.size() || is_blank(text[start]) || is_quote(text[start])) return start;
  }
  return nowhere;
}

// Such as "$", "me@box:~$", "0:PASSED __REPRO:" or a list's bullet. None follows an option.
std::size_t end_of_prompt(std::string_view text) {
  std::size_t end = 0;
  std::string_view signs = "$%>+*-";
  for (const std::string_view word : words_in(text)) {
    const bool sign = is_one_of(word[0], std::exchange(signs, "$%")) && word.size() == 1;
    if (!sign && (word.starts_with('-') || is_one_of(word[0], "|>&"))) break;
    if (sign || is_one_of(word.back(), "$%>#:")) end = word.data() + word.size() - text.data();
  }
  return end;
}

// The quote that is open at the end of the text, or 0. An apostrophe within a word is none.
char open_quote(std::string_view text) {
  char open = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == open) {
      open = 0;
    } else if (open == 0 && is_quote(text[i]) && (i == 0 || is_one_of(text[i - 1], " \t=:([`"))) {
      open = text[i];
    }
  }
  return open;
}

bool ends_command(std::string_view rest, bool at_word_start) {
  if (rest[0] == ';') return rest.size() == 1 || is_blank(rest[1]);
  return at_word_start && (is_one_of(rest[0], "#|&<>") || rest.starts_with("2>"));
}

// `around` is the quote that encloses the whole command, or 0.
std::vector<std::string> shell_words(std::string_view text, char around) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    const bool closes =
        letter == around && (i + 1 == text.size() || is_one_of(text[i + 1], " \t,.;:)]`"));
    if (quote == 0 && (closes || ends_command(text.substr(i), !in_word))) break;
    if (quote == 0 && is_blank(letter)) {
      in_word = false;
    } else if (letter == quote || (quote == 0 && is_quote(letter))) {
      quote = quote == 0 ? letter : '\0';
    } else {
      if (!std::exchange(in_word, true)) words.emplace_back();
      words.back() += letter;
    }
  }
  std::erase(words, "\\");  // of continued lines that were joined by hand
  return words;
}

}  // namespace

void each_pasted_line(const Pieces& lines, const std::function<void(const PastedLine&)>& visit) {
  for (std::size_t next = 0; next < lines.size();) {
    PastedLine line{.number = next + 1, .text = std::string(trimmed(lines[next]))};
    ++next;
    // Markdown's fences hold nothing.
    if (line.text.empty() || line.text.starts_with('#') ||
        (line.text.starts_with("```") && !contains(line.text, " "))) {
      continue;
    }
    while (line.text.ends_with('\\') && next < lines.size())
      continue_line(line.text, lines[next++]);
    make_plain(line.text);
    take_count(line);
    visit(line);
  }
}

std::string_view without_comment(std::string_view text) {
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    quoted ^= text[i] == '"';
    if (text[i] == '#' && !quoted && (i == 0 || is_blank(text[i - 1]))) return text.substr(0, i);
  }
  return text;
}

PastedCommand command_in(std::string_view text, std::string_view program) {
  if (std::size_t start = end_of_program(text, program); start != nowhere) {
    if (start < text.size() && is_quote(text[start])) ++start;  // of a path with blanks
    return {.words = shell_words(text.substr(start), open_quote(text.substr(0, start))),
            .names_program = true};
  }
  text = trimmed(text.substr(end_of_prompt(text)));
  const bool enclosed = !text.empty() && is_quote(text[0]) &&
                        text.find(' ') < text.find(text[0], 1);  // and not one word alone
  return {.words = enclosed ? shell_words(text.substr(1), text[0]) : shell_words(text, 0)};
}

void require_one_command(std::string_view text, std::string_view program) {
  const std::size_t first = end_of_program(text, program);
  if (first != nowhere && end_of_program(text, program, first) != nowhere)
    throw Inexpressible("two commands share the line");
}

}  // namespace clsweep
