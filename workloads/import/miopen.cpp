// MIOpenDriver's command lines, typed or as MIOPEN_ENABLE_LOGGING_CMD=1 prints them.
#include <fmt/core.h>

#include "workloads/import/pasted.hpp"

namespace clsweep {
namespace {

constexpr std::string_view miopen_driver = "MIOpenDriver";

struct Flag {
  char letter;
  std::string_view name;
  std::string_view value;  // the default, until it is given
};

// clang-format off
constexpr auto conv_flags = std::to_array<Flag>({
    {'n', "batchsize", "100"},        {'c', "in_channels", "3"},        {'k', "out_channels", "32"},
    {'H', "in_h", "32"},              {'W', "in_w", "32"},              {'!', "in_d", "32"},
    {'y', "fil_h", "3"},              {'x', "fil_w", "3"},              {'@', "fil_d", "3"},
    {'p', "pad_h", "0"},              {'q', "pad_w", "0"},              {'$', "pad_d", "0"},
    {'u', "conv_stride_h", "1"},      {'v', "conv_stride_w", "1"},      {'#', "conv_stride_d", "1"},
    {'l', "dilation_h", "1"},         {'j', "dilation_w", "1"},         {'^', "dilation_d", "1"},
    {'Y', "trans_output_pad_h", "0"}, {'X', "trans_output_pad_w", "0"}, {'%', "trans_output_pad_d", "0"},
    {'I', "in_layout", "NCHW"},       {'f', "fil_layout", "NCHW"},      {'O', "out_layout", "NCHW"},
    {'U', "in_cast_type", "-1"},      {'R', "wei_cast_type", "-1"},     {'T', "out_cast_type", "-1"},
    {'_', "spatial_dim", "2"},        {'g', "group_count", "1"},        {'F', "forw", "0"},
    {'m', "mode", "conv"},            {'z', "pad_mode", "default"},     {'b', "bias", "0"},
    {'Z', "tensor_vect", "0"},        {'L', "vector_length", "1"},
    // These change how the driver runs, and not what.
    {'i', "iter", ""},     {'V', "verify", ""},   {'t', "time", ""},      {'w', "wall", ""},
    {'s', "search", ""},   {'S', "solution", ""}, {'P', "printconv", ""}, {'o', "dump_output", ""},
    {'d', "in_data", ""},  {'e', "weights", ""},  {'a', "in_bias", ""},   {'D', "dout_data", ""},
    {'G', "gpualloc", ""}, {'r', "pad_val", ""},  {'C', "verification_cache", ""},
    {'M', "math_type", ""}, {'\0', "tuning_policy", ""}});

constexpr auto gemm_flags = std::to_array<Flag>({
    {'m', "a_h", "256"},       {'n', "b_w", "256"},  {'k', "a_w", "256"},
    {'u', "transA", "0"},      {'v', "transB", "0"}, {'C', "isColMajor", "0"},
    {'b', "batch_count", "1"}, {'A', "alpha", ""},   {'B', "beta", ""},
    {'F', "forw", ""},         {'i', "iter", ""},    {'V', "verify", ""}, {'t', "time", ""}});
// clang-format on

class Flags {
 public:
  Flags(std::span<const Flag> known, std::span<const std::string> words, Import& import)
      : flags_(known.begin(), known.end()) {
    for (std::size_t i = 0; i < words.size(); i += 2) {
      const std::string_view word = words[i];
      if (!word.starts_with('-')) throw Inexpressible(fmt::format("'{:.40}' is no flag", word));
      if (i + 1 == words.size()) throw InputError(fmt::format("{:.40} has no value", word));
      const auto flag = std::ranges::find_if(flags_, [&](const Flag& candidate) {
        return word.starts_with("--") ? word.substr(2) == candidate.name
                                      : word.size() == 2 && word[1] == candidate.letter;
      });
      if (flag != flags_.end()) {
        flag->value = words[i + 1];
      } else {
        // Each release of the driver adds some.
        import.drop(fmt::format("the unknown flag {:.40}", word));
      }
    }
  }

  [[nodiscard]] std::string_view text(std::string_view name) const {
    return std::ranges::find(flags_, name, &Flag::name)->value;
  }
  [[nodiscard]] std::int64_t number(const std::string& name) const {
    return whole_number("--" + name, text(name));
  }

 private:
  std::vector<Flag> flags_;
};

Type type_from(std::string_view suffix) {
  if (suffix.empty()) return Type::f32;
  if (suffix == "fp16") return Type::f16;
  if (suffix == "bfp16") return Type::bf16;
  throw Inexpressible(fmt::format("the type {:.40}", suffix));
}

ImageLayout layout_from(const Flags& flags) {
  const std::string_view layout = flags.text("in_layout");
  const auto found = image_layout_names.find(lower_case(std::string(layout)));
  if (!found || flags.text("fil_layout") != layout || flags.text("out_layout") != layout) {
    throw Inexpressible(fmt::format("the layouts {}, {} and {} of input, filter and output", layout,
                                    flags.text("fil_layout"), flags.text("out_layout")));
  }
  if (flags.number("tensor_vect") != 0 && flags.number("vector_length") != 1)
    throw Inexpressible("a vectorised layout");
  return *found;
}

Direction direction_from(const Flags& flags, const std::string& axis) {
  const std::int64_t pad = flags.number("pad_" + axis);
  const Direction direction{flags.number("in_" + axis),
                            flags.number("fil_" + axis),
                            flags.number("conv_stride_" + axis),
                            flags.number("dilation_" + axis),
                            pad,
                            pad};
  require_at_least("--conv_stride_" + axis, direction.stride, 1);
  return direction;
}

// The driver rounds the padding of "same" down, and heeds neither mode with a dilated filter.
void apply_pad_mode(Conv& problem, std::string_view mode) {
  if (!is_among(mode, {"default", "same", "valid"}))
    throw InputError(fmt::format("--pad_mode '{:.40}' must be default, same or valid", mode));
  const bool dense = (problem.y.dilation == 1 && problem.x.dilation == 1) ||
                     (problem.y.filter == 1 && problem.x.filter == 1);
  if (mode == "default" || !dense) return;
  for (Direction* direction : {&problem.y, &problem.x}) {
    const std::int64_t last_step = (direction->image - 1) % direction->stride + 1;
    direction->pad_before = direction->pad_after =
        mode == "same" ? std::max<std::int64_t>(direction->filter - last_step, 0) / 2 : 0;
  }
}

// A transposed convolution is the backward-data pass of the one that leads from its output to its
// input.
void transpose(Conv& problem, const Flags& flags, bool logged) {
  // The logger prints -k for one group, though the driver takes the total.
  if (logged || problem.k % problem.groups != 0) problem.k *= problem.groups;
  std::swap(problem.c, problem.k);
  for (const auto& [direction, axis] : {std::pair{&problem.y, "h"}, {&problem.x, "w"}}) {
    const std::int64_t extra = flags.number(std::string("trans_output_pad_") + axis);
    if (extra >= direction->stride) throw Inexpressible("output padding of a whole stride or more");
    direction->image = (direction->image - 1) * direction->stride - 2 * direction->pad_before +
                       direction->reach() + extra;
  }
}

void read_conv(const Flags& flags, Type type, bool logged, Import& import) {
  if (flags.number("spatial_dim") != 2)
    throw Inexpressible(fmt::format("a {}-D convolution", flags.text("spatial_dim")));
  for (const std::string_view cast : {"in_cast_type", "wei_cast_type", "out_cast_type"}) {
    if (flags.text(cast) != "-1") throw Inexpressible(fmt::format("--{}", cast));
  }
  Conv problem{.n = flags.number("batchsize"),
               .c = flags.number("in_channels"),
               .k = flags.number("out_channels"),
               .y = direction_from(flags, "h"),
               .x = direction_from(flags, "w"),
               .groups = std::max<std::int64_t>(flags.number("group_count"), 1),
               .type = type,
               .layout = layout_from(flags)};
  std::array passes{Pass::forward, Pass::backward_data, Pass::backward_filter};
  if (flags.text("mode") == "trans") {
    transpose(problem, flags, logged);
    std::swap(passes[0], passes[1]);
  } else if (flags.text("mode") == "conv") {
    apply_pad_mode(problem, flags.text("pad_mode"));
  } else {
    throw InputError(fmt::format("--mode '{:.40}' must be conv or trans", flags.text("mode")));
  }
  const std::int64_t mask = flags.number("forw");
  if (mask > 7) throw InputError(fmt::format("--forw {} must be from 0 to 7", mask));
  for (std::size_t bit = 0; bit < passes.size(); ++bit) {
    if (mask != 0 && (mask >> bit & 1) == 0) continue;
    problem.pass = passes.at(bit);
    problem.bias = bit == 0 && flags.number("bias") != 0;
    import.add(problem);
  }
}

Gemm gemm_from(const Flags& flags, Type type) {
  return {.m = flags.number("a_h"),
          .n = flags.number("b_w"),
          .k = flags.number("a_w"),
          .batch = flags.number("batch_count"),
          .type = type,
          .layout = flags.number("isColMajor") != 0 ? Layout::column : Layout::row,
          .a_transposed = flags.number("transA") != 0,
          .b_transposed = flags.number("transB") != 0};
}

// From the operation on. Lists of commands often leave out the program's name.
std::vector<std::string> driver_words(std::string_view line) {
  if (!contains(line, " -") && !contains(line, "\t-")) return {};
  if (!contains(line, miopen_driver) && !contains(line, "conv")) return {};
  PastedCommand command = command_in(line, miopen_driver);
  const auto& words = command.words;
  if (words.size() < 2 || !words[1].starts_with('-')) return {};
  const bool is_conv = words[0] == "conv" || words[0].starts_with("convint") ||
                       words[0].starts_with("convfp") || words[0].starts_with("convbfp");
  if (!command.names_program && !is_conv) return {};
  return std::move(command.words);
}

}  // namespace

bool is_miopen_line(std::string_view line) {
  // Logs are long, and the words up to the first flag are enough to tell.
  const auto flag = line.find(" -", contains(line, miopen_driver) ? line.rfind(miopen_driver) : 0);
  return !driver_words(flag == std::string_view::npos ? line : line.substr(0, flag + 3)).empty();
}

void read_miopen_line(std::string_view line, Import& import) {
  // A search for an algorithm is logged beside the call that then runs it.
  if (contains(line, "[LogCmdFindConvolution]")) return;
  require_one_command(line, miopen_driver);
  const auto words = driver_words(line);
  const std::string_view operation = words.front();
  const auto flags = std::span(words).subspan(1);
  if (operation.starts_with("conv")) {
    const bool logged = contains(line, "Command [") || contains(line, "[LogCmd");
    // Defaults would hide the loss. A logged command has -F after all its sizes.
    if (logged && (!contains(line, " -F ") || flags.size() % 2 != 0))
      throw Inexpressible("the command is cut off");
    read_conv(Flags(conv_flags, flags, import), type_from(operation.substr(4)), logged, import);
  } else if (operation.starts_with("gemm")) {
    import.add(gemm_from(Flags(gemm_flags, flags, import), type_from(operation.substr(4))));
  } else {
    throw Inexpressible(fmt::format("the operation {:.40}", operation));
  }
}

}  // namespace clsweep
