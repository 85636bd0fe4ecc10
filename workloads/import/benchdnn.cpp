// The problem that one descriptor stands for, under benchdnn's options.
#include "workloads/import/benchdnn.hpp"

#include <fmt/core.h>

namespace clsweep::benchdnn {
namespace {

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

Type type_from(const Options& options, Import& import) {
  const auto [a, b, c] = types_from(options);
  if (a == "s8" && b == a && is_among(c, {"s8", "s32"})) return Type::i8;
  if (b != a || c != a || !is_among(a, {"f32", "f64", "f16", "bf16"}))
    throw Inexpressible(fmt::format("the types {:.20}:{:.20}:{:.20}", a, b, c));
  const std::string_view precision = split(options.get("attr-fpmath", "strict"), ':').front();
  if (a == "f32" && precision == "tf32") return Type::tf32;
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

// In the order of Pass.
std::size_t pass_from(const Options& options, Import& import) {
  const std::string direction = lower_case(std::string(options.get("dir", "FWD_D")));
  if (is_among(direction, {"fwd_b", "fwd_d", "fwd_i"})) return 0;
  if (direction == "bwd_wb") import.drop("the gradient of the bias");
  if (is_among(direction, {"bwd_d", "bwd_w", "bwd_wb"})) return direction == "bwd_d" ? 1 : 2;
  throw InputError(fmt::format("--dir={:.40} is no direction of a layer", direction));
}

bool has_bias(const Options& options) {
  return lower_case(std::string(options.get("dir"))) == "fwd_b" ||
         options.get("bia-dt", "undef") != "undef";
}

Conv layer_from(bool transposed, std::string_view descriptor, const Options& options,
                Import& import) {
  Conv problem = conv_from(descriptor, transposed, options, import);
  problem.type = type_from(options, import);
  std::array passes{Pass::forward, Pass::backward_data, Pass::backward_filter};
  if (transposed) std::swap(passes[0], passes[1]);
  const std::size_t pass = pass_from(options, import);
  problem.pass = passes.at(pass);
  if (pass != 0) return problem;
  const Activation activation = activation_from(options, import);
  if (!transposed) {
    problem.bias = has_bias(options);
    problem.activation = activation;
  } else if (has_bias(options) || activation != Activation::none) {
    import.drop("the bias and activation of a transposed convolution");
  }
  return problem;
}

Problem linear_layer_from(std::string_view descriptor, const Options& options, Import& import) {
  Gemm problem = inner_product_from(descriptor, options);
  problem.type = type_from(options, import);
  problem.i8_output = types_from(options)[2] == "s8";
  if (const std::size_t pass = pass_from(options, import); pass != 0) {
    if (problem.type == Type::i8) throw Inexpressible("a gradient in 8 bits");
    return backward_passes(problem).at(pass - 1);
  }
  problem.bias = has_bias(options) ? Bias::per_column : Bias::none;
  problem.activation = activation_from(options, import);
  return problem;
}

}  // namespace

Problem problem_from(std::string_view driver, std::string_view descriptor, const Options& options,
                     Import& import) {
  if (!is_among(driver, {"", "conv", "deconv", "matmul", "ip"}))
    throw Inexpressible(fmt::format("a problem of --{:.40}", driver));
  for (const std::string_view name : {"grouped", "encoding"}) {
    if (!options.get(name).empty()) throw Inexpressible(fmt::format("--{}", name));
  }
  for (const std::string_view name : dropped_options) {
    if (options.get(name).find_first_not_of(':') != std::string_view::npos)
      import.drop(fmt::format("--{}", name));
  }
  if (descriptor.find_first_of("0123456789") == 0) {
    Gemm problem = gemm_from(descriptor, options, import);
    problem.type = type_from(options, import);
    problem.i8_output = types_from(options)[2] == "s8";
    problem.activation = activation_from(options, import);
    return problem;
  }
  if (driver == "ip") return linear_layer_from(descriptor, options, import);
  const bool guessed = driver.empty() && only_fits_deconvolution(descriptor);
  if (guessed)
    import.remark("read as a deconvolution, since its output is too large for a convolution");
  return layer_from(guessed || driver == "deconv", descriptor, options, import);
}

}  // namespace clsweep::benchdnn
