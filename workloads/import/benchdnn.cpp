// The problem that one descriptor stands for, under benchdnn's options.
#include "workloads/import/benchdnn.hpp"

#include <fmt/core.h>

#include <cmath>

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

Type type_from(const Options& options, bool takes_weights, Import& import) {
  const auto [a, b, c] = types_from(options);
  if (a == "s8" && b == a && is_among(c, {"s8", "s32", "f32", "f16"})) return Type::i8;
  const bool has_weights = takes_weights && a == "f32" && is_among(b, {"f16", "bf16"});
  if ((b != a && !has_weights) || c != a || !is_among(a, {"f32", "f64", "f16", "bf16"}))
    throw Inexpressible(fmt::format("the types {:.20}:{:.20}:{:.20}", a, b, c));
  const std::string_view precision = split(options.get("attr-fpmath", "strict"), ':').front();
  if (a == "f32" && precision == "tf32") return Type::tf32;
  if (a == "f32" && precision != "strict") import.drop(fmt::format("--attr-fpmath={}", precision));
  return *type_names.find(a);
}

// The mask of --attr-scales for the weights, which is all that the option may hold beside factors
// of a whole tensor. Those are alpha.
std::optional<std::string_view> weights_scaling(const Options& options) {
  std::string_view policy = "common";
  for (const std::string_view entry : split(options.get("attr-scales"), '+')) {
    const Pieces parts = split(entry, ':');
    if (entry.empty() || (parts.size() > 1 && is_among(parts[0], {"src", "src0", "wei"}) &&
                          is_among(parts[1], {"common", "0"})))
      continue;
    if (parts.size() < 2 || parts.size() > 3 || parts[0] != "wei") return std::nullopt;
    policy = parts[1];
  }
  return policy;
}

// `column_mask` is how a log names a scale for each column.
void set_types(Gemm& problem, const Options& options, std::size_t column_mask, Import& import) {
  const auto [a, b, c] = types_from(options);
  problem.type = type_from(options, true, import);
  if (b != a) problem.weights = weights_names.find(b).value();
  if (problem.type == Type::i8 && c != "s32")
    problem.out = c == "s8" ? IntegerOutput::i8 : integer_output_names.find(c).value();
  const auto policy = weights_scaling(options);
  if (problem.out != IntegerOutput::i32 &&
      (policy == "per_oc" || policy == std::to_string(column_mask))) {
    problem.scale = Bias::per_column;
  } else if (policy != "common") {
    import.drop("--attr-scales");
  }
}

Activation activation_from(const Options& options, Import& import) {
  static const std::map<std::string_view, Activation> activations{
      {"", Activation::none},          {"relu", Activation::relu},
      {"clip:0:6", Activation::relu6}, {"clip_v2:0:6", Activation::relu6},
      {"tanh", Activation::tanh},      {"logistic", Activation::sigmoid},
      {"gelu_erf", Activation::gelu},  {"gelu_tanh", Activation::gelu_tanh},
      {"swish:1", Activation::silu},   {"mish", Activation::mish}};
  const std::string given = lower_case(std::string(options.get("attr-post-ops")));
  Pieces steps = split(given, '+');
  // A sum that comes first is beta, which belongs to a call and not to the problem.
  if (steps[0].starts_with("sum") && split(steps[0], ':').size() <= 2) steps.erase(steps.begin());
  if (steps.empty()) return Activation::none;
  if (steps[0].starts_with("eltwise_")) steps[0].remove_prefix(8);
  if (steps.size() == 1 && activations.contains(steps[0])) return activations.at(steps[0]);
  // The slope belongs to a call, and a log rounds hard swish's sixth.
  const Pieces parts = split(steps[0], ':');
  const auto is_near = [&](std::size_t i, double value) {
    return std::abs(to_number<double>(parts[i]).value_or(0) - value) < 1e-3;
  };
  if (steps.size() == 1 && parts.size() == 2 && parts[0] == "relu")
    return to_number<double>(parts[1]) == 0.0 ? Activation::relu : Activation::leaky_relu;
  if (steps.size() == 1 && parts.size() == 3 && parts[0] == "hardswish" && is_near(1, 1.0 / 6) &&
      is_near(2, 0.5))
    return Activation::hardswish;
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
  problem.type = type_from(options, false, import);
  if (weights_scaling(options) != "common") import.drop("--attr-scales");
  std::array passes{Pass::forward, Pass::backward_data, Pass::backward_filter};
  if (transposed) std::swap(passes[0], passes[1]);
  const std::size_t pass = pass_from(options, import);
  problem.pass = passes.at(pass);
  if (pass != 0) return problem;
  problem.bias = has_bias(options);
  problem.activation = activation_from(options, import);
  return problem;
}

Problem linear_layer_from(std::string_view descriptor, const Options& options, Import& import) {
  Gemm problem = inner_product_from(descriptor, options);
  set_types(problem, options, 1, import);
  if (const std::size_t pass = pass_from(options, import); pass != 0) {
    if (problem.type == Type::i8) throw Inexpressible("a gradient in 8 bits");
    if (problem.weights != Weights::none) throw Inexpressible("a gradient in mixed types");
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
    const auto last_axis = std::ranges::count(split(descriptor, ':').front(), 'x');
    set_types(problem, options, std::size_t{1} << last_axis, import);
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
