#include "kernels/notation.hpp"

#include <fmt/format.h>

#include "kernels/fields.hpp"
#include "os/error.hpp"

namespace clsweep {
namespace {

constexpr auto gemm_keys = std::to_array<std::string_view>(
    {"m", "n", "k", "batch", "type", "out", "layout", "ta", "tb", "bias", "act"});
constexpr auto conv_keys =
    std::to_array<std::string_view>({"n", "c", "h", "w", "k", "r", "s", "stride", "pad", "dilation",
                                     "groups", "type", "layout", "pass", "bias", "act"});
constexpr Names<bool, 2> flag_names{{"0", "1"}};
constexpr Names<bool, 2> output_names{{"i32", "i8"}};
constexpr Names<Type, 6> input_names{{"f32", "f64", "f16", "bf16", "tf32", "i8"}};

Gemm gemm_from(const Fields& fields) {
  fields.allow_only(gemm_keys);
  const Gemm problem{.m = fields.size("m"),
                     .n = fields.size("n"),
                     .k = fields.size("k"),
                     .batch = fields.size_or_one("batch"),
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
  return problem;
}

Conv conv_from(const Fields& fields, Pass pass) {
  fields.allow_only(conv_keys);
  const auto stride = fields.sizes("stride", 2, 1);
  const auto dilation = fields.sizes("dilation", 2, 1);
  const auto pad = fields.sizes("pad", 4, 0);
  const Conv problem{
      .n = fields.size("n"),
      .c = fields.size("c"),
      .k = fields.size("k"),
      .y = {fields.size("h"), fields.size("r"), stride[0], dilation[0], pad[0], pad[2]},
      .x = {fields.size("w"), fields.size("s"), stride[1], dilation[1], pad[1], pad[3]},
      .groups = fields.size_or_one("groups"),
      .type = fields.choice("type", input_names),
      .layout = fields.choice("layout", image_layout_names),
      .pass = pass,
      .bias = fields.choice("bias", flag_names),
      .activation = fields.choice("act", activation_names)};
  validate(problem);
  return problem;
}

template <typename Enum>
std::string unless_default(std::string_view key, Enum value, const auto& names) {
  return value == Enum{} ? "" : fmt::format(" {}={}", key, names[value]);
}

// In its shortest form.
std::string unless_all(std::string_view key, std::vector<std::int64_t> sizes, std::int64_t usual) {
  while (sizes.size() > 1 &&
         std::equal(sizes.begin() + std::ssize(sizes) / 2, sizes.end(), sizes.begin())) {
    sizes.resize(sizes.size() / 2);
  }
  return sizes == std::vector{usual} ? "" : fmt::format(" {}={}", key, fmt::join(sizes, "x"));
}

std::string written(const Gemm& p) {
  return fmt::format("gemm m={} n={} k={}", p.m, p.n, p.k) + unless_all("batch", {p.batch}, 1) +
         unless_default("type", p.type, type_names) +
         unless_default("out", p.i8_output, output_names) +
         unless_default("layout", p.layout, layout_names) +
         unless_default("ta", p.a_transposed, flag_names) +
         unless_default("tb", p.b_transposed, flag_names) +
         unless_default("bias", p.bias, bias_names) +
         unless_default("act", p.activation, activation_names);
}

std::string written(const Conv& p) {
  return fmt::format("conv n={} c={} h={} w={} k={} r={} s={}", p.n, p.c, p.y.image, p.x.image, p.k,
                     p.y.filter, p.x.filter) +
         unless_all("stride", {p.y.stride, p.x.stride}, 1) +
         unless_all("pad", {p.y.pad_before, p.x.pad_before, p.y.pad_after, p.x.pad_after}, 0) +
         unless_all("dilation", {p.y.dilation, p.x.dilation}, 1) +
         unless_all("groups", {p.groups}, 1) + unless_default("type", p.type, type_names) +
         unless_default("layout", p.layout, image_layout_names) +
         unless_default("pass", p.pass, pass_names) + unless_default("bias", p.bias, flag_names) +
         unless_default("act", p.activation, activation_names);
}

}  // namespace

std::vector<WorkloadEntry> parse_entries(std::string_view text) {
  const Fields fields(text);
  const bool all_passes = lower_case(fields.text("pass")) == "all";
  const Problem problem =
      fields.operation() == "gemm"
          ? Problem(gemm_from(fields))
          : conv_from(fields, all_passes ? Pass::forward : fields.choice("pass", pass_names));
  std::vector<WorkloadEntry> entries{{problem, fields.size_or_one("count"), fields.text("name")}};
  if (all_passes) {
    for (const Problem& backward : backward_passes(problem))
      entries.push_back({backward, entries[0].count, entries[0].name});
  }
  return entries;
}

Problem parse_problem(std::string_view text) {
  const auto entries = parse_entries(text);
  if (entries.size() > 1)
    throw InputError("pass=all stands for three problems, and one is wanted here");
  return entries.front().problem;
}

std::string to_string(const Problem& problem) {
  return std::visit([](const auto& operation) { return written(operation); }, problem);
}

std::string to_string(const WorkloadEntry& entry) {
  std::string text = to_string(entry.problem);
  if (entry.count != 1) text += fmt::format(" count={}", entry.count);
  if (!entry.name.empty()) text += " name=" + entry.name;
  return text;
}

}  // namespace clsweep
