// The bench commands that ROCBLAS_LAYER=2 and HIPBLASLT_LOG_MASK=32 make an application print.
#include <fmt/core.h>

#include "workloads/import/pasted.hpp"

namespace clsweep {
namespace {

constexpr auto bench_programs =
    std::to_array<std::string_view>({"rocblas-bench", "hipblaslt-bench", "hipblas-bench"});

std::string_view bench_program_in(std::string_view line) {
  const auto found = std::ranges::find_if(
      bench_programs, [&](std::string_view name) { return contains(line, name); });
  return found != bench_programs.end() ? *found : "";
}

// There are many, some take no value, and most are about the call and not the problem.
class BenchFlags {
 public:
  explicit BenchFlags(const std::vector<std::string>& words) {
    const auto is_flag = [](const std::string& word) {
      return word.starts_with('-') && !to_number<double>(word);
    };
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (!is_flag(words[i])) continue;
      const auto equals = words[i].find('=');
      std::string& value = values_[words[i].substr(0, equals)];
      if (equals != std::string::npos) {
        value = words[i].substr(equals + 1);
      } else if (i + 1 < words.size() && !is_flag(words[i + 1])) {
        value = words[i + 1];
      }
    }
  }

  [[nodiscard]] bool has(const std::string& flag) const { return values_.contains(flag); }

  // By any of its names.
  [[nodiscard]] std::string text(std::initializer_list<const char*> names,
                                 const std::string& usual) const {
    for (const char* name : names) {
      if (!has(name)) continue;
      if (values_.at(name).empty()) throw Inexpressible(fmt::format("{} has no value", name));
      return values_.at(name);
    }
    return usual;
  }

  [[nodiscard]] std::int64_t size(const char* letter, const char* name) const {
    if (!has(letter) && !has(name))
      throw Inexpressible(fmt::format("the command has no {}", letter));
    return whole_number(letter, text({letter, name}, ""));
  }

  [[nodiscard]] bool transposes(const char* name, const char* short_name) const {
    const std::string given = lower_case(text({name, short_name}, "n"));
    if (!is_among(given, {"n", "t", "c"}))
      throw InputError(fmt::format("a transpose is N, T or C, and not '{:.40}'", given));
    return given != "n";
  }

 private:
  std::map<std::string, std::string> values_;
};

void set_bench_type(Gemm& problem, const BenchFlags& flags, const std::string& usual,
                    Import& import) {
  static const std::map<std::string, Type> types{
      {"f32_r", Type::f32}, {"s", Type::f32}, {"f64_r", Type::f64},   {"d", Type::f64},
      {"f16_r", Type::f16}, {"h", Type::f16}, {"bf16_r", Type::bf16}, {"i8_r", Type::i8}};
  const std::string all = flags.text({"-r", "--precision"}, usual);
  const std::string a = flags.text({"--a_type"}, all);
  const std::string b = flags.text({"--b_type"}, all);
  const std::string d = flags.text({"--d_type", "--c_type"}, all);
  static const std::map<std::string, IntegerOutput> outputs{{"i32_r", IntegerOutput::i32},
                                                            {"i8_r", IntegerOutput::i8},
                                                            {"f32_r", IntegerOutput::f32},
                                                            {"f16_r", IntegerOutput::f16}};
  if (!types.contains(a) || b != a || (a == "i8_r" ? !outputs.contains(d) : d != a))
    throw Inexpressible(fmt::format("the types {:.20} x {:.20} -> {:.20}", a, b, d));
  problem.type = types.at(a);
  if (a == "i8_r") problem.out = outputs.at(d);
  const std::string compute = flags.text({"--compute_type"}, "");
  if (problem.type == Type::f32 &&
      (compute == "xf32_r" || flags.text({"--math_mode"}, "") == "1")) {
    problem.type = Type::tf32;
  } else if (contains(compute, "f16")) {
    import.drop("the lower precision of --compute_type " + compute);
  }
}

void set_bench_epilogue(Gemm& problem, const BenchFlags& flags, Import& import) {
  static const std::map<std::string, Activation> activations{{"relu", Activation::relu},
                                                             {"gelu", Activation::gelu_tanh},
                                                             {"sigmoid", Activation::sigmoid},
                                                             {"silu", Activation::silu},
                                                             {"swish", Activation::silu}};
  const bool gradient = flags.has("--gradient");
  if (flags.has("--bias_vector") && !gradient) problem.bias = Bias::per_row;
  const std::string activation = flags.text({"--activation_type"}, "none");
  if (gradient) {
    import.drop("--gradient");
  } else if (activations.contains(activation)) {
    problem.activation = activations.at(activation);
  } else if (activation != "none") {
    import.drop("--activation_type " + activation);
  }
  if (flags.has("--use_e")) import.drop("--use_e");
  if (!flags.has("--scaleAlpha_vector")) return;
  if (problem.out == IntegerOutput::i32) return import.drop("--scaleAlpha_vector");
  problem.scale = Bias::per_row;
}

}  // namespace

bool is_amd_bench_line(std::string_view line) {
  const std::string_view name = bench_program_in(line);
  if (name.empty()) return false;
  const PastedCommand command = command_in(line, name);
  return command.names_program && !command.words.empty() && command.words[0].starts_with('-');
}

void read_amd_bench_line(std::string_view line, Import& import) {
  const std::string_view name = bench_program_in(line);
  require_one_command(line, name);
  const BenchFlags flags(command_in(line, name).words);
  const bool lt = name == "hipblaslt-bench";
  const std::string function = flags.text({"-f", "--function"}, lt ? "matmul" : "gemm");
  if (!is_among(function, {"matmul", "gemm", "gemm_ex", "gemm_batched", "gemm_batched_ex",
                           "gemm_strided_batched", "gemm_strided_batched_ex"})) {
    throw Inexpressible(fmt::format("the function {:.40}", function));
  }
  if (flags.has("--grouped_gemm")) throw Inexpressible("--grouped_gemm");
  const bool batched = lt || contains(function, "batched");
  Gemm problem{
      .m = flags.size("-m", "--sizem"),
      .n = flags.size("-n", "--sizen"),
      .k = flags.size("-k", "--sizek"),
      .batch = batched ? whole_number("--batch_count", flags.text({"--batch_count"}, "1")) : 1,
      .layout = Layout::column,
      .a_transposed = flags.transposes("--transposeA", "--transA"),
      .b_transposed = flags.transposes("--transposeB", "--transB")};
  set_bench_type(problem, flags, lt ? "f16_r" : "f32_r", import);
  set_bench_epilogue(problem, flags, import);
  import.add(problem);
}

}  // namespace clsweep
