// A table whose header row names the notation's keys. Each row is put into that notation.
#include <fmt/format.h>

#include <set>

#include "workloads/import/cells.hpp"

namespace clsweep {
namespace {

using Values = std::map<std::string, std::string>;

// Each key, and then its other headings.
constexpr auto headings =
    std::to_array<std::string_view>({"op operation",
                                     "problem",
                                     "name layer label",
                                     "count calls repeats",
                                     "m",
                                     "n",
                                     "k outchannels",
                                     "c inchannels",
                                     "h height",
                                     "w width",
                                     "r kernelh filterh",
                                     "s kernelw filterw",
                                     "kernel kernelsize",
                                     "batch batchsize batchcount",
                                     "stride strides",
                                     "strideh hstride",
                                     "stridew wstride",
                                     "pad padding",
                                     "padh",
                                     "padw",
                                     "dilation",
                                     "dilationh",
                                     "dilationw",
                                     "groups group",
                                     "type dtype datatype precision",
                                     "btype weighttype",
                                     "out",
                                     "scale",
                                     "layout",
                                     "pass direction",
                                     "ta transa at transposea atranspose atrans",
                                     "tb transb bt transposeb btranspose btrans",
                                     "bias",
                                     "act activation",
                                     "const constant",
                                     "depth d kerneld filterd"});

// Empty for a heading that is not ours. Only its letters and digits count.
std::string key_of(const std::string& heading) {
  static const auto keys = [] {
    std::map<std::string_view, std::string_view> all;
    for (const std::string_view names : headings) {
      for (const std::string_view name : split(names, ' ')) all[name] = split(names, ' ').front();
    }
    return all;
  }();
  std::string bare = lower_case(heading.substr(0, heading.find('(')));
  std::erase_if(bare, [](char letter) { return contains(" _-#.:", {&letter, 1}); });
  return keys.contains(bare) ? std::string(keys.at(bare)) : "";
}

bool is_size(std::string_view key) {
  return is_among(key, {"m", "n", "k", "c", "h", "w", "r", "s"});
}

struct Header {
  char separator;
  std::vector<std::string> headings;
  std::vector<std::string> keys;
};

std::optional<Header> header_in(std::string_view line) {
  for (const char separator : {'\t', ';', ',', '|'}) {
    std::size_t first = 0;
    Header header{separator, read_row({line}, first, separator).value_or(Header().headings)};
    std::ranges::transform(header.headings, std::back_inserter(header.keys), key_of);
    // The N and N of two transposes are not two sizes.
    if (std::ranges::count_if(std::set(header.keys.begin(), header.keys.end()), is_size) >= 2)
      return header;
    // With one column, commas may part a problem's keys.
    if (std::ranges::count(header.keys, "problem") > 0) return header;
  }
  return std::nullopt;
}

std::optional<std::string> take(Values& values, const std::string& key) {
  auto node = values.extract(key);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

void put(Values& values, const std::string& key, const std::string& value) {
  if (!values.emplace(key, value).second)
    throw InputError(fmt::format("two columns give '{}'", key));
}

// The value as the notation spells it.
std::string spelled(const std::string& key, const std::string& cell, char separator) {
  if (key == "name" || key == "problem" || is_digits(cell)) return cell;
  std::string value = lower_case(cell);
  if (is_among(key, {"ta", "tb", "bias", "scale"})) {
    if (is_among(value, {"true", "yes", "t", "y"})) return "1";
    if (is_among(value, {"false", "no", "f"}) || (value == "n" && key != "bias")) return "0";
  }
  static const Values synonyms{{"fp32", "f32"},    {"float32", "f32"},   {"float", "f32"},
                               {"fp16", "f16"},    {"float16", "f16"},   {"half", "f16"},
                               {"fp64", "f64"},    {"float64", "f64"},   {"double", "f64"},
                               {"int8", "i8"},     {"bfloat16", "bf16"}, {"int32", "i32"},
                               {"matmul", "gemm"}, {"conv2d", "conv"},   {"forward", "fwd"}};
  if (synonyms.contains(value)) return synonyms.at(value);
  if (key == "btype" || key == "scale") return value;
  if (contains(value, "..")) {
    std::erase(value, ' ');
    return value;
  }
  if (is_among(key, {"stride", "pad", "dilation", "kernel"})) {
    if (contains("([", value.substr(0, 1)) && contains(")]", value.substr(value.size() - 1))) {
      value = value.substr(1, value.size() - 2);
      std::ranges::replace(value, ',', 'x');
    }
    if (contains(value, "x")) std::erase(value, ' ');
    // "1,0" may be a pair.
    if (contains(value, ",") && !value.ends_with(",00")) return value;
  }
  return plain_number(key, value, separator);
}

void join_axes(Values& values) {
  if (const auto kernel = take(values, "kernel")) {
    const Pieces sides = split(*kernel, 'x');
    if (sides.size() > 2) throw Inexpressible("a 3-D convolution");
    put(values, "r", std::string(sides.front()));
    put(values, "s", std::string(sides.back()));
  }
  for (const std::string key : {"stride", "pad", "dilation"}) {
    const auto height = take(values, key + "h");
    const auto width = take(values, key + "w");
    if (!height && !width) continue;
    if (!height || !width) throw InputError(fmt::format("{0}_h and {0}_w go together", key));
    put(values, key, *height + "x" + *width);
  }
}

// A table of both operations may fill the other one's columns with their defaults.
void drop_defaults_of_other(const std::string& operation, Values& values) {
  static const Values of_gemm{{"ta", "0"}, {"tb", "0"}, {"batch", "1"}};
  static const Values of_conv{
      {"stride", "1"}, {"pad", "0"}, {"dilation", "1"}, {"groups", "1"}, {"pass", "fwd"}};
  for (const auto& [key, usual] : operation == "conv" ? of_gemm : of_conv) {
    if (values.contains(key) && values.at(key) == usual) values.erase(key);
  }
}

// Tables that are older than these two keys may mean something else by their columns.
void drop_foreign_columns(Values& values, Import& import) {
  const std::string type = values.contains("type") ? values.at("type") : "f32";
  if (const auto weights = take(values, "btype"); weights && weights != type) {
    if (weights_names.find(*weights)) {
      values["btype"] = *weights;
    } else {
      import.drop(fmt::format("btype '{:.40}', which is none of {}", *weights,
                              fmt::join(weights_names.all, " ")));
    }
  }
  if (const auto scale = take(values, "scale"); scale && scale != "0") {
    if (bias_names.find(*scale) && values.contains("out") && values.at("out") != "i32") {
      values["scale"] = *scale;
    } else {
      import.drop("the scale, which must be 1 or m, beside out=i8, f32 or f16");
    }
  }
}

std::string notation_of(Values values, Import& import) {
  drop_foreign_columns(values, import);
  if (take(values, "depth").value_or("1") != "1") throw Inexpressible("a 3-D convolution");
  std::string text;
  if (const auto problem = take(values, "problem")) {
    text = *problem;
  } else {
    if (values.contains("type") && is_among(values.at("type"), {"gemm", "conv"}))
      put(values, "op", *take(values, "type"));
    const bool spatial = values.contains("c") || values.contains("h") || values.contains("w");
    text = take(values, "op").value_or(spatial ? "conv" : "gemm");
    if (!is_among(text, {"gemm", "conv"}))
      throw Inexpressible(fmt::format("the operation {:.40}", text));
    if (text == "conv" && !values.contains("n") && values.contains("batch"))
      put(values, "n", *take(values, "batch"));
    drop_defaults_of_other(text, values);
    join_axes(values);
  }
  for (const auto& [key, value] : values) {
    if (value.find_first_of(" \t,;=") != std::string::npos)
      throw InputError(fmt::format("{} '{:.40}' must be one whole number or word", key, value));
    text += fmt::format(" {}={}", key, value);
  }
  return text;
}

bool holds_a_problem(const Header& header, const std::vector<std::string>& cells) {
  for (std::size_t i = 0; i < std::min(cells.size(), header.keys.size()); ++i) {
    if ((is_size(header.keys[i]) || header.keys[i] == "problem") &&
        cells[i].find_first_of("0123456789") != std::string::npos) {
      return true;
    }
  }
  return false;
}

// Whatever else is in it, such a row is no header.
bool has_a_size(const Header& header, const std::vector<std::string>& cells) {
  for (std::size_t i = 0; i < std::min(cells.size(), header.keys.size()); ++i) {
    if (is_size(header.keys[i]) && is_digits(std::string_view(cells[i]).substr(0, 1))) return true;
  }
  return false;
}

// Different words stand where the sizes belong, as in the header of a table of something else.
bool heads_other_columns(const Header& header, const std::vector<std::string>& cells) {
  std::set<std::string> words;
  for (std::size_t i = 0; i < std::min(cells.size(), header.keys.size()); ++i) {
    if (is_size(header.keys[i]) && !cells[i].empty() && cells[i] != "-") words.insert(cells[i]);
  }
  return words.size() >= 2 && !has_a_size(header, cells);
}

// Nobody writes 024 but after a comma that groups digits.
void remark_on_split_numbers(const std::vector<std::string>& cells, Import& import) {
  for (std::size_t i = 1; i < cells.size(); ++i) {
    if (cells[i].size() == 3 && cells[i][0] == '0' && is_digits(cells[i]) &&
        cells[i - 1].size() <= 3 && is_digits(cells[i - 1])) {
      import.remark(fmt::format(
          "{0},{1} is read as two cells; if it is one number, write {0}{1} or put it in quotes",
          cells[i - 1], cells[i]));
    }
  }
}

bool is_total(const std::string& cell) {
  if (is_digits(cell)) return false;
  return is_among(lower_case(cell.substr(0, cell.find(':'))),
                  {"total", "totals", "subtotal", "grand total", "sum", "average", "mean"});
}

void read_cells(const Header& header, std::size_t header_line,
                const std::vector<std::string>& cells, Import& import) {
  if (std::ranges::all_of(cells, &std::string::empty)) return;
  if (!holds_a_problem(header, cells)) throw Inexpressible("a row with no sizes");
  if (std::ranges::any_of(cells, is_total)) throw Inexpressible("a row of totals");
  if (header.separator == ',') remark_on_split_numbers(cells, import);
  Values values;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].empty() || cells[i] == "-") continue;
    if (i >= header.keys.size()) {
      throw InputError(
          fmt::format("the row has {} cells, and the header {}", cells.size(), header.keys.size()));
    }
    const std::string& key = header.keys[i];
    if (key.empty()) {
      import.remark(header_line,
                    fmt::format("column {}, '{:.40}', is not read", i + 1, header.headings[i]));
    } else {
      put(values, key, spelled(key, cells[i], header.separator));
    }
  }
  const auto name = take(values, "name");
  for (const WorkloadEntry& entry : parse_entries(notation_of(values, import)))
    import.add(entry.range(), entry.count, name.value_or(entry.name));
}

class SheetReader {
 public:
  SheetReader(const Pieces& lines, Import& import) : lines_(lines), import_(import) {}

  void read() {
    while (next_ < lines_.size()) {
      const std::size_t line = next_ + 1;
      std::size_t end = next_;
      const std::string_view text = lines_[next_++];
      const bool comment = trimmed(text).starts_with('#');
      const auto cells =
          header_ && !comment ? read_row(lines_, end, header_->separator) : std::nullopt;
      const bool sized = cells && has_a_size(*header_, *cells);
      if (auto another = sized ? std::nullopt : header_in(text)) {
        header_ = std::move(another);
        header_line_ = line;
        stage_ = Stage::headed;
      } else if (text.find_first_not_of(" \t,;|-:\"") == std::string_view::npos) {
        if (stage_ == Stage::in_rows) stage_ = Stage::after_gap;
      } else if (comment) {
        // It could be a name.
        if (header_ && contains(text, {&header_->separator, 1}))
          import_.remark(line, "left out: a row that starts with #");
      } else if (!header_) {
        if (!text.starts_with("sep=")) import_.remark(line, "left out: a line above the header");
      } else {
        next_ = end;
        import_.at_line(line, [&] {
          if (!cells) throw InputError("a quote is never closed");
          read_row_at(line, *cells);
        });
      }
    }
  }

 private:
  enum class Stage : std::uint8_t { headed, in_rows, after_gap, in_other_table };

  void read_row_at(std::size_t line, const std::vector<std::string>& cells) {
    // Straight after a header or a row, such words are more likely units or remarks.
    const auto names_a_size = [](const std::string& cell) { return is_size(key_of(cell)); };
    if (stage_ != Stage::headed && stage_ != Stage::in_other_table &&
        heads_other_columns(*header_, cells) &&
        (stage_ == Stage::after_gap || std::ranges::any_of(cells, names_a_size))) {
      stage_ = Stage::in_other_table;
      header_line_ = line;
    }
    if (stage_ == Stage::in_other_table) {
      throw Inexpressible(
          fmt::format("the table whose header, on line {}, does not name sizes such as m, n and k",
                      header_line_));
    }
    if (holds_a_problem(*header_, cells)) {
      stage_ = Stage::in_rows;
    } else if (stage_ == Stage::in_rows) {
      stage_ = Stage::after_gap;
    }
    read_cells(*header_, header_line_, cells, import_);
  }

  const Pieces& lines_;
  Import& import_;
  std::size_t next_ = 0;
  std::optional<Header> header_;
  std::size_t header_line_ = 0;
  Stage stage_ = Stage::headed;
};

}  // namespace

bool is_table_header(std::string_view line) { return header_in(line).has_value(); }

void read_table(const Pieces& lines, Import& import) { SheetReader(lines, import).read(); }

}  // namespace clsweep
