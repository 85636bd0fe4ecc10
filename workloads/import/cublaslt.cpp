// What CUBLASLT_LOG_LEVEL=2 and above make an application print.
#include <fmt/core.h>

#include "workloads/import/import.hpp"

namespace clsweep {
namespace {

// Higher levels log the same call again under [Api].
constexpr std::string_view call_mark = "[Trace][cublasLt";

[[noreturn]] void refuse_damaged() { throw Inexpressible("the call is cut off or garbled"); }

// Such as Adesc=[type=R_16F rows=768 cols=128 ld=768]. Fields at their defaults are not logged.
class Descriptor {
 public:
  Descriptor(std::string_view line, std::string_view name) {
    const auto start = line.find(fmt::format(" {}=[", name));
    const auto end = line.find(']', start);
    if (end == std::string_view::npos) refuse_damaged();
    const auto fields = start + name.size() + 3;
    words_ = words_in(line.substr(fields, end - fields));
  }

  [[nodiscard]] std::string_view text(std::string_view key, std::string_view usual = "") const {
    for (const std::string_view word : words_) {
      if (word.starts_with(key) && word.substr(key.size()).starts_with('='))
        return word.substr(key.size() + 1);
    }
    return usual;
  }

  [[nodiscard]] std::int64_t number(std::string_view key, std::string_view usual = "") const {
    const auto number = to_number<std::int64_t>(text(key, usual));
    if (!number) refuse_damaged();
    return *number;
  }

  [[nodiscard]] Layout layout() const {
    // The field is known by its value, which names the order.
    for (const std::string_view word : words_) {
      if (!contains(word, "ORDER_") || word.ends_with("ORDER_COL")) continue;
      if (word.ends_with("ORDER_ROW")) return Layout::row;
      throw Inexpressible(fmt::format("the tiled layout {}", word));
    }
    return Layout::column;
  }

 private:
  Pieces words_;
};

void set_type(Gemm& problem, std::string_view a, std::string_view b, std::string_view d,
              std::string_view compute, Import& import) {
  static const std::map<std::string_view, Type> types{{"R_32F", Type::f32},
                                                      {"R_64F", Type::f64},
                                                      {"R_16F", Type::f16},
                                                      {"R_16BF", Type::bf16},
                                                      {"R_8I", Type::i8}};
  static const std::map<std::string_view, IntegerOutput> outputs{
      {"R_32I", IntegerOutput::i32}, {"R_8I", IntegerOutput::i8}, {"R_32F", IntegerOutput::f32}};
  if (!types.contains(a) || b != a || (a == "R_8I" ? !outputs.contains(d) : d != a))
    throw Inexpressible(fmt::format("the types {} x {} -> {}", a, b, d));
  problem.type = types.at(a);
  if (a == "R_8I") problem.out = outputs.at(d);
  if (problem.type == Type::f32 && compute == "COMPUTE_32F_FAST_TF32") {
    problem.type = Type::tf32;
  } else if (contains(compute, "_16") &&
             (problem.type == Type::f32 || !contains(compute, "FAST"))) {
    import.drop(fmt::format("the lower precision of {}", compute));
  }
}

void set_epilogue(Gemm& problem, std::string_view epilogue, Import& import) {
  for (const std::string_view step : split(epilogue, '_')) {
    if (step == "BIAS") {
      problem.bias = Bias::per_row;
    } else if (step == "RELU") {
      problem.activation = Activation::relu;
    } else if (step == "GELU") {
      problem.activation = Activation::gelu_tanh;
    } else if (!is_among(step, {"EPILOGUE", "DEFAULT"})) {
      import.drop(fmt::format("the {} of {}", step, epilogue));
    }
  }
}

}  // namespace

bool is_cublaslt_line(std::string_view line) { return contains(line, "][cublasLt]["); }

void read_cublaslt_line(std::string_view line, Import& import) {
  const auto start = line.find(call_mark);
  if (start == std::string_view::npos) return;
  line.remove_prefix(start + call_mark.size());
  if (contains(line, call_mark) || !contains(line, "]")) refuse_damaged();
  if (const auto function = line.substr(0, line.find(']')); !function.ends_with("Matmul"))
    throw Inexpressible(fmt::format("cublasLt{} is no matrix product", function));

  const Descriptor a(line, "Adesc");
  const Descriptor b(line, "Bdesc");
  const Descriptor d(line, "Ddesc");
  const Descriptor compute(line, "computeDesc");
  const bool transpose_a = compute.text("transa", "OP_N") != "OP_N";
  const bool transpose_b = compute.text("transb", "OP_N") != "OP_N";
  // An operand whose order is not D's is the transpose of one that is.
  Gemm problem{.m = d.number("rows"),
               .n = d.number("cols"),
               .k = a.number(transpose_a ? "rows" : "cols"),
               .batch = d.number("batchCount", "1"),
               .layout = d.layout(),
               .a_transposed = transpose_a != (a.layout() != d.layout()),
               .b_transposed = transpose_b != (b.layout() != d.layout())};
  if (a.number(transpose_a ? "cols" : "rows") != problem.m ||
      b.number(transpose_b ? "rows" : "cols") != problem.n ||
      b.number(transpose_b ? "cols" : "rows") != problem.k) {
    throw Inexpressible("the sizes of A, B and D do not agree");
  }
  if (contains(compute.text("fillMode"), "UPPER") || contains(compute.text("fillMode"), "LOWER"))
    throw Inexpressible("only a triangle of D is computed");
  set_type(problem, a.text("type"), b.text("type"), d.text("type"), compute.text("computeType"),
           import);
  set_epilogue(problem, compute.text("epilogue", "DEFAULT"), import);
  import.add(problem);
}

}  // namespace clsweep
