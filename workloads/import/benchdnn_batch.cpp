// benchdnn's batch files and command lines: options, which hold until --reset, and descriptors.
#include <fmt/core.h>

#include "os/paths.hpp"
#include "workloads/import/benchdnn.hpp"
#include "workloads/import/pasted.hpp"
#include "workloads/input_file.hpp"

namespace clsweep {
namespace benchdnn {
namespace {

constexpr std::size_t max_combinations = 1000;
constexpr std::size_t max_batch_files = 10'000;
constexpr std::size_t max_batch_depth = 32;

// The options that make a problem. The others only tell benchdnn how to run it.
constexpr auto read_options = std::to_array<std::string_view>(
    {"dt", "cfg", "dir", "mb", "stag", "wtag", "dtag", "bia-dt", "bia_mask", "attr-post-ops",
     "attr-scales", "attr-fpmath", "grouped", "encoding"});

// Such as ic3ih8oc4kh3_n"name*4".
void read_descriptor(std::string_view driver, std::string_view text, const Options& options,
                     Import& import) {
  const auto mark = std::min(text.find_first_of("nN"), text.size());
  std::string_view sizes = text.substr(0, mark);
  std::string_view name = text.substr(std::min(mark + 1, text.size()));
  if (sizes.ends_with('_')) sizes.remove_suffix(1);
  std::int64_t count = 1;
  if (const auto star = name.rfind('*'); star != std::string_view::npos) {
    if (const auto repeats = to_number<std::int64_t>(name.substr(star + 1))) {
      require_at_least("count", count = *repeats, 1);
      name = name.substr(0, star);
    }
  }
  import.add(problem_from(driver, sizes, options, import), count, name);
}

// What benchdnn prints between and after its problems.
bool is_summary(std::string_view line) {
  return std::ranges::any_of(
      std::array{"tests:", "total:", "total perf:", "perf,", "Output template:", "create:", "="},
      [&](const char* start) { return line.starts_with(start); });
}

class Reader {
 public:
  explicit Reader(Import& import) : import_(import) {}

  void read(const Pieces& lines, std::int64_t count) {
    std::vector<std::string> announced;
    each_pasted_line(lines, [&](const PastedLine& line) {
      if (is_summary(line.text)) return import_.remark(line.number, "left out: benchdnn's summary");
      const PastedCommand command = command_in(without_comment(line.text), "benchdnn");
      // benchdnn prints a problem before it runs it, and again with its outcome.
      const bool before = line.text.starts_with("run:");
      const bool after = contains(line.text, "__REPRO:");
      if (after && command.words == announced) return;
      if (before) announced = command.words;
      if (command.names_program || before || after) start_afresh("");
      for (const std::string& word : command.words)
        read_word(word, line.number, std::min(count * line.count, max_elements + 1));
    });
  }

 private:
  void read_word(std::string_view word, std::size_t line, std::int64_t count) {
    if (word.starts_with("--batch=")) {
      follow(word.substr(word.find('=') + 1), line, count);
    } else if (word.starts_with("--")) {
      import_.at_line(line, [&] { set_option(word.substr(2)); });
    } else if (!word.starts_with("-v")) {
      for (const Options& options : combinations_)
        import_.at_line(line, [&] { read_descriptor(driver_, word, options, import_); }, count);
    }
  }

  // As benchdnn does: beside the file that names it, or else from the working folder.
  [[nodiscard]] fs::path batch_file(std::string_view name) const {
    const fs::path beside = path_of(import_.source()).parent_path() / path_of(name);
    for (const fs::path& path : {beside, path_of(name)}) {
      if (std::error_code unreachable; fs::is_regular_file(path, unreachable)) return path;
    }
    throw Inexpressible(fmt::format("--batch={}, as there is no file {}", name, beside.string()));
  }

  void follow(std::string_view name, std::size_t line, std::int64_t count) {
    fs::path path;
    std::string text;
    import_.at_line(line, [&] {
      path = batch_file(name);
      if (depth_ == max_batch_depth)
        throw InputError(
            fmt::format("--batch={} is nested too deeply; does it name itself?", name));
      text = read_input_file(path, max_list_bytes);
      bytes_followed_ += text.size();
      if (++files_followed_ > max_batch_files || bytes_followed_ > max_list_bytes) {
        throw InputError(fmt::format("--batch leads to more than {} files or {} MiB",
                                     max_batch_files, max_list_bytes >> 20));
      }
    });
    if (path.empty()) return;
    const std::string outer = import_.switch_source(path.string());
    ++depth_;
    read(lines_of(text, import_.source()), count);
    --depth_;
    import_.switch_source(outer);
  }

  void start_afresh(std::string_view driver) {
    driver_ = driver;
    lists_.clear();
    combinations_ = {Options()};
  }

  void set_option(std::string_view text) {
    std::string_view name = text.substr(0, text.find('='));
    if (name == "bia_dt") name = "bia-dt";
    if (name == "match") throw Inexpressible(fmt::format("the filter --{}", text));
    if (name.size() >= text.size()) return start_afresh(name == "reset" ? driver_ : name);
    if (std::ranges::count(read_options, name) + std::ranges::count(dropped_options, name) == 0)
      return;
    lists_[std::string(name)] = text.substr(name.size() + 1);
    // benchdnn runs each descriptor with every combination of the lists' values.
    combinations_ = {Options()};
    for (const auto& [option, list] : lists_) {
      const Pieces values = split(list, ',');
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
  std::string driver_;  // empty until one is named
  std::map<std::string, std::string> lists_;
  std::vector<Options> combinations_{Options()};
  std::size_t depth_ = 0;
  std::size_t files_followed_ = 0;
  std::size_t bytes_followed_ = 0;
};

}  // namespace
}  // namespace benchdnn

bool is_benchdnn_line(std::string_view line) {
  const PastedCommand command = command_in(without_comment(line), "benchdnn");
  if (command.words.empty()) return false;
  const std::string first = lower_case(command.words[0]);
  const std::string_view sizes = std::string_view(first).substr(0, first.find('n'));
  const auto made_of = [&](std::string_view letters) {
    return sizes.find_first_not_of(letters) == std::string_view::npos;
  };
  if (command.names_program) return first.starts_with('-');
  return (first.starts_with("--") && first.find_first_not_of('-') == 2) ||
         (made_of("0123456789x:_") && contains(sizes, "x") && contains(sizes, ":")) ||
         (made_of("0123456789gmbiockspdhw_") && contains(sizes, "ic") && contains(sizes, "oc"));
}

void read_benchdnn(const Pieces& lines, Import& import) { benchdnn::Reader(import).read(lines, 1); }

}  // namespace clsweep
