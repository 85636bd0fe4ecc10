// What the readers of other formats share.
#pragma once

#include <functional>
#include <map>

#include "os/error.hpp"
#include "workloads/workloads.hpp"

namespace clsweep {

// The input is sound, but no problem of ours stands for it.
class Inexpressible : public InputError {
 public:
  using InputError::InputError;
};

// Collects a file's problems, with repeats as counts, and remarks on its lines.
class Import {
 public:
  explicit Import(std::string source) : source_(std::move(source)) {}

  [[nodiscard]] const std::string& source() const { return source_; }
  // For a file that another one names. Returns the source until now.
  std::string switch_source(std::string source);

  // Runs `read` for what starts on this line, and stands for `repeats` such lines. What is
  // inexpressible becomes a remark, and any other InputError is thrown again with its place.
  void at_line(std::size_t line, const std::function<void()>& read, std::int64_t repeats = 1);
  // Throws Inexpressible unless the problem is valid.
  void add(const Range& range, std::int64_t count = 1, std::string_view name = "");
  void add(const Problem& problem, std::int64_t count = 1, std::string_view name = "") {
    add(Range::of(problem), count, name);
  }
  // Of the problem that is added next: it is read without something.
  void drop(std::string_view detail);
  void remark(std::size_t line, const std::string& text);
  // On the line that is being read.
  void remark(const std::string& text) { remark(line_, text); }

  // Warns once of each remark, with its lines.
  Workload finish(const Warn& warn);

 private:
  struct Lines {
    std::vector<std::size_t> first;
    std::size_t last = 0;
    std::size_t count = 0;
  };

  std::string source_;
  std::size_t line_ = 0;
  std::int64_t repeats_ = 1;
  std::size_t attempts_ = 0;
  Workload workload_;
  std::map<Range, std::size_t> positions_;
  std::vector<std::string> dropped_;
  std::map<std::pair<std::string, std::string>, Lines> remarks_;  // by source and text
};

using Pieces = std::vector<std::string_view>;

// Logs repeat a few problems in long lines, so they alone may be larger.
inline constexpr std::size_t max_list_bytes = 16 << 20;

// Makes the text's line ends all alike first.
Pieces lines_of(std::string& text, const std::string& source);
// Empty pieces are kept.
Pieces split(std::string_view text, char separator);
// Apart by blanks, but for those between double quotes.
Pieces words_in(std::string_view text);
std::string_view trimmed(std::string_view text);
bool is_ascii(std::string_view text);
bool is_digits(std::string_view text);
bool is_among(std::string_view word, std::initializer_list<std::string_view> words);
// From 0 to the most that a tensor holds.
std::int64_t whole_number(std::string_view key, std::string_view text);

// Each format knows its own lines, and reads a whole file's.
bool is_table_header(std::string_view line);
void read_table(const Pieces& lines, Import& import);

bool is_benchdnn_line(std::string_view line);
void read_benchdnn(const Pieces& lines, Import& import);

// These come among an application's other output, so they read one line.
bool is_miopen_line(std::string_view line);
void read_miopen_line(std::string_view line, Import& import);

bool is_cublaslt_line(std::string_view line);
void read_cublaslt_line(std::string_view line, Import& import);

bool is_onednn_line(std::string_view line);
void read_onednn_line(std::string_view line, Import& import);

bool is_amd_bench_line(std::string_view line);
void read_amd_bench_line(std::string_view line, Import& import);

}  // namespace clsweep
