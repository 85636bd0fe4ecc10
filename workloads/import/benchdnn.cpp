// benchdnn's batch files: options, which hold until --reset, and descriptors.
#include "workloads/import/benchdnn.hpp"

#include <fmt/core.h>

namespace clsweep {
namespace benchdnn {
namespace {

constexpr std::size_t max_combinations = 1000;

// The options that make a problem. The others only tell benchdnn how to run it.
constexpr auto read_options = std::to_array<std::string_view>(
    {"dt", "cfg", "dir", "mb", "stag", "wtag", "dtag", "bia-dt", "bia_mask", "attr-post-ops",
     "attr-fpmath", "grouped", "encoding"});
constexpr auto dropped_options = std::to_array<std::string_view>(
    {"strides", "attr-scales", "attr-zero-points", "attr-dropout", "attr-rounding-mode"});

struct Word {
  std::string text;
  std::size_t line;
};

std::vector<Word> words_of(const Pieces& lines) {
  std::vector<Word> words;
  bool continued = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    for (std::string_view word : words_in(lines[i])) {
      if (word.starts_with('#')) break;
      if (word == "\\") {
        // A batch file joins the words around it, and a shell does not. Only an open list needs
        // joining.
        continued = !words.empty() &&
                    (words.back().text.ends_with(',') || words.back().text.ends_with('+'));
        continue;
      }
      if (!continued) words.push_back({"", i + 1});
      continued = word.ends_with('\\');
      words.back().text += word.substr(0, word.size() - (continued ? 1 : 0));
    }
  }
  return words;
}

// Source, weights and destination.
std::array<std::string_view, 3> types_from(const Options& options) {
  const Pieces types = split(options.get("dt", "f32"), ':');
  if (types.size() == 3) return {types[0], types[1], types[2]};
  if (types.size() != 1) throw InputError("--dt takes one type or three");
  const std::string_view old = options.get("cfg", types[0]);
  for (const std::string_view type : {"f32", "f16", "bf16", "f64"}) {
    if (old == fmt::format("{0}{0}{0}", type)) return {type, type, type};
  }
  return {old, old, old};
}

Type type_from(const Options& options, bool has_tf32, Import& import) {
  const auto [a, b, c] = types_from(options);
  if (a == "s8" && b == a && is_among(c, {"s8", "s32"})) return Type::i8;
  if (b != a || c != a || !is_among(a, {"f32", "f64", "f16", "bf16"}))
    throw Inexpressible(fmt::format("the types {:.20}:{:.20}:{:.20}", a, b, c));
  const std::string_view precision = split(options.get("attr-fpmath", "strict"), ':').front();
  if (a == "f32" && precision == "tf32" && has_tf32) return Type::tf32;
  if (a == "f32" && precision != "strict") import.drop(fmt::format("--attr-fpmath={}", precision));
  return *type_names.find(a);
}

Activation activation_from(const Options& options, Import& import) {
  static const std::map<std::string_view, Activation> activations{
      {"", Activation::none},          {"relu", Activation::relu},
      {"clip:0:6", Activation::relu6}, {"clip_v2:0:6", Activation::relu6},
      {"tanh", Activation::tanh},      {"logistic", Activation::sigmoid},
      {"gelu_erf", Activation::gelu}};
  const std::string given = lower_case(std::string(options.get("attr-post-ops")));
  Pieces steps = split(given, '+');
  // A sum that comes first is beta, which belongs to a call and not to the problem.
  if (steps[0].starts_with("sum") && split(steps[0], ':').size() <= 2) steps.erase(steps.begin());
  if (steps.empty()) return Activation::none;
  if (steps[0].starts_with("eltwise_")) steps[0].remove_prefix(8);
  if (steps.size() == 1 && activations.contains(steps[0])) return activations.at(steps[0]);
  import.drop("--attr-post-ops=" + given);
  return Activation::none;
}

Problem problem_from(std::string_view descriptor, const Options& options, Import& import) {
  for (const std::string_view name : {"grouped", "encoding"}) {
    if (!options.get(name).empty()) throw Inexpressible(fmt::format("--{}", name));
  }
  for (const std::string_view name : dropped_options) {
    if (options.get(name).find_first_not_of(':') != std::string_view::npos)
      import.drop(fmt::format("--{}", name));
  }
  if (descriptor.find_first_of("0123456789") == 0) {
    Gemm problem = gemm_from(descriptor, options, import);
    problem.type = type_from(options, true, import);
    problem.i8_output = types_from(options)[2] == "s8";
    problem.activation = activation_from(options, import);
    return problem;
  }
  Conv problem = conv_from(descriptor, options, import);
  problem.type = type_from(options, false, import);
  const std::string direction = lower_case(std::string(options.get("dir", "FWD_D")));
  if (is_among(direction, {"fwd_b", "fwd_d", "fwd_i"})) {
    problem.bias = direction == "fwd_b" || options.get("bia-dt", "undef") != "undef";
    problem.activation = activation_from(options, import);
  } else if (is_among(direction, {"bwd_d", "bwd_w", "bwd_wb"})) {
    problem.pass = direction == "bwd_d" ? Pass::backward_data : Pass::backward_filter;
    if (direction == "bwd_wb") import.drop("the gradient of the bias");
  } else {
    throw InputError(fmt::format("--dir={:.40} is no direction of a convolution", direction));
  }
  return problem;
}

// Such as ic3ih8oc4kh3_n"name*4".
void read_descriptor(std::string text, const Options& options, Import& import) {
  std::erase(text, '"');
  const auto mark = std::min(text.find_first_of("nN"), text.size());
  std::string_view sizes = std::string_view(text).substr(0, mark);
  std::string_view name = std::string_view(text).substr(std::min(mark + 1, text.size()));
  if (sizes.ends_with('_')) sizes.remove_suffix(1);
  std::int64_t count = 1;
  if (const auto star = name.rfind('*'); star != std::string_view::npos) {
    if (const auto repeats = to_number<std::int64_t>(name.substr(star + 1))) {
      require_at_least("count", count = *repeats, 1);
      name = name.substr(0, star);
    }
  }
  import.add(problem_from(sizes, options, import), count, name);
}

class Reader {
 public:
  explicit Reader(Import& import) : import_(import) {}

  void read(const Word& word) {
    const std::string_view text = word.text;
    if (text.starts_with("--")) {
      import_.at_line(word.line, [&] { set_option(text.substr(2)); });
    } else if (!text.starts_with("-v") && !text.ends_with("benchdnn")) {
      for (const Options& options : combinations_) {
        import_.at_line(word.line, [&] {
          if (!is_among(driver_, {"conv", "matmul"}))
            throw Inexpressible(fmt::format("a problem of --{:.40}", driver_));
          read_descriptor(word.text, options, import_);
        });
      }
    }
  }

 private:
  void set_option(std::string_view text) {
    std::string_view name = text.substr(0, text.find('='));
    if (name == "bia_dt") name = "bia-dt";
    if (name == "batch") throw Inexpressible(fmt::format("--{}; name that file itself", text));
    if (name == "match") throw Inexpressible(fmt::format("the filter --{}", text));
    if (name.size() >= text.size()) {
      if (name != "reset") driver_ = name;
      lists_.clear();
    } else if (std::ranges::count(read_options, name) + std::ranges::count(dropped_options, name) >
               0) {
      lists_[name] = split(text.substr(name.size() + 1), ',');
    }
    // benchdnn runs each descriptor with every combination of the lists' values.
    combinations_ = {Options()};
    for (const auto& [option, values] : lists_) {
      if (combinations_.size() * values.size() > max_combinations)
        throw InputError(fmt::format("the options have over {} combinations", max_combinations));
      std::vector<Options> more;
      for (Options& options : combinations_) {
        for (const std::string_view value : values) {
          options.set(option, value);
          more.push_back(options);
        }
      }
      combinations_ = std::move(more);
    }
  }

  Import& import_;
  std::string_view driver_ = "conv";
  std::map<std::string_view, Pieces> lists_;
  std::vector<Options> combinations_{Options()};
};

}  // namespace
}  // namespace benchdnn

bool is_benchdnn_line(std::string_view line) {
  const Pieces words = words_in(line);
  if (words.empty()) return false;
  const std::string first = lower_case(std::string(words[0]));
  const std::string_view sizes = std::string_view(first).substr(0, first.find('n'));
  const auto made_of = [&](std::string_view letters) {
    return sizes.find_first_not_of(letters) == std::string_view::npos;
  };
  if (first.ends_with("benchdnn")) return words.size() > 1 && words[1].starts_with('-');
  return (first.starts_with("--") && first.find_first_not_of('-') == 2) ||
         (made_of("0123456789x:_") && contains(sizes, "x") && contains(sizes, ":")) ||
         (made_of("0123456789gmbiockspdhw_") && contains(sizes, "ic") && contains(sizes, "oc"));
}

void read_benchdnn(const Pieces& lines, Import& import) {
  const auto words = benchdnn::words_of(lines);
  benchdnn::Reader reader(import);
  for (const benchdnn::Word& word : words) reader.read(word);
}

}  // namespace clsweep
