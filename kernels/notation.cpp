#include "kernels/notation.hpp"

#include <fmt/format.h>

#include <map>
#include <vector>

#include "os/error.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_text_bytes = 1000;
constexpr std::array<std::string_view, 13> gemm_keys{
    "m", "n", "k", "batch", "type", "out", "layout", "ta", "tb", "bias", "act", "count", "name"};
constexpr Names<bool, 2> flag_names{{"0", "1"}};
constexpr Names<bool, 2> output_names{{"i32", "i8"}};
constexpr Names<Type, 6> input_names{{"f32", "f64", "f16", "bf16", "tf32", "i8"}};

// Blanks around "=" do not part words.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  bool apart = true;
  for (const char letter : text) {
    if (std::string_view(" \t\r\n,;").find(letter) != std::string_view::npos) {
      apart = true;
      continue;
    }
    if (static_cast<unsigned char>(letter) < ' ') {
      throw InputError("the problem holds a control character; it must be plain UTF-8 text");
    }
    if (words.empty() || (apart && letter != '=' && !words.back().ends_with('='))) {
      words.emplace_back();
    }
    words.back() += letter;
    apart = false;
  }
  return words;
}

class Fields {
 public:
  void add(const std::string& word) {
    const auto equals = word.find('=');
    if (equals == std::string::npos) {
      throw InputError(fmt::format("'{}' is not of the form key=value", word));
    }
    const std::string key = lower_case(word.substr(0, equals));
    if (std::ranges::find(gemm_keys, key) == gemm_keys.end()) {
      throw InputError(
          fmt::format("unknown key '{}'; the keys of gemm are {}", key, fmt::join(gemm_keys, " ")));
    }
    const std::string value = word.substr(equals + 1);
    if (value.empty() || contains(value, "=")) {
      throw InputError(fmt::format("key '{}' has no value", key));
    }
    if (!values_.emplace(key, value).second) {
      throw InputError(fmt::format("key '{}' is given twice", key));
    }
  }

  [[nodiscard]] bool has(const std::string& key) const { return values_.contains(key); }
  [[nodiscard]] std::string text(const std::string& key) const {
    return has(key) ? values_.at(key) : "";
  }

  [[nodiscard]] std::int64_t size(const std::string& key) const {
    if (!has(key)) throw InputError(fmt::format("key '{}' is missing", key));
    const auto number = to_number<std::int64_t>(text(key));
    if (!number || *number < 1 || *number > max_elements) {
      throw InputError(fmt::format("{}={} must be a whole number from 1 to {}", key, text(key),
                                   max_elements));
    }
    return *number;
  }

  // The first name is the default.
  template <typename Enum, std::size_t count>
  [[nodiscard]] Enum choice(const std::string& key, const Names<Enum, count>& names) const {
    if (!has(key)) return Enum{};
    if (const auto value = names.find(lower_case(text(key)))) return *value;
    throw InputError(
        fmt::format("{}={} must be one of {}", key, text(key), fmt::join(names.all, " ")));
  }

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace

WorkloadEntry parse_entry(std::string_view text) {
  if (text.size() > max_text_bytes) {
    throw InputError(fmt::format("a problem may be at most {} bytes long", max_text_bytes));
  }
  const auto words = words_of(text);
  if (words.empty() || lower_case(words.front()) != "gemm") {
    throw InputError(fmt::format("unknown operation '{}'; a problem reads like 'gemm m=64 n=64 k=64'",
                                 words.empty() ? "" : words.front()));
  }
  Fields fields;
  for (std::size_t i = 1; i < words.size(); ++i) fields.add(words[i]);

  const Problem problem{.m = fields.size("m"),
                        .n = fields.size("n"),
                        .k = fields.size("k"),
                        .batch = fields.has("batch") ? fields.size("batch") : 1,
                        .type = fields.choice("type", input_names),
                        .i8_output = fields.choice("out", output_names),
                        .layout = fields.choice("layout", layout_names),
                        .a_transposed = fields.choice("ta", flag_names),
                        .b_transposed = fields.choice("tb", flag_names),
                        .bias = fields.choice("bias", bias_names),
                        .activation = fields.choice("act", activation_names)};
  if (fields.has("out") && problem.type != Type::i8) {
    throw InputError("key 'out' is only for type=i8");
  }
  validate(problem);
  return {problem, fields.has("count") ? fields.size("count") : 1, fields.text("name")};
}

std::string to_string(const Problem& problem) {
  std::string text = fmt::format("gemm m={} n={} k={}", problem.m, problem.n, problem.k);
  if (problem.batch != 1) text += fmt::format(" batch={}", problem.batch);
  const auto add = [&]<typename Enum>(std::string_view key, Enum value, const auto& names) {
    if (value != Enum{}) text += fmt::format(" {}={}", key, names[value]);
  };
  add("type", problem.type, type_names);
  add("out", problem.i8_output, output_names);
  add("layout", problem.layout, layout_names);
  add("ta", problem.a_transposed, flag_names);
  add("tb", problem.b_transposed, flag_names);
  add("bias", problem.bias, bias_names);
  add("act", problem.activation, activation_names);
  return text;
}

std::string to_string(const WorkloadEntry& entry) {
  std::string text = to_string(entry.problem);
  if (entry.count != 1) text += fmt::format(" count={}", entry.count);
  if (!entry.name.empty()) text += " name=" + entry.name;
  return text;
}

}  // namespace clsweep
