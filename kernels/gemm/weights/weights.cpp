#include "kernels/gemm/weights/weights.hpp"

#include "kernels/gemm/cpu/simd.hpp"

namespace clsweep::gemm {

Files weights_files(Type weights) {
  if (!is_quantised(weights)) return {"gemm/weights/halves.cl", "gemm/weights/as_inputs.cl"};
  static const std::map<Type, std::string_view> formats{{Type::q8_0, "gemm/weights/q8_0.cl"},
                                                        {Type::q4_0, "gemm/weights/q4_0.cl"},
                                                        {Type::q5_0, "gemm/weights/q5_0.cl"},
                                                        {Type::q4_k, "gemm/weights/q4_k.cl"},
                                                        {Type::q6_k, "gemm/weights/q6_k.cl"}};
  return {"gemm/weights/blocks.cl", formats.at(weights), "gemm/weights/quantised.cl",
          "gemm/weights/as_inputs.cl"};
}

std::string weights_definitions(Type weights, std::int64_t interleaved) {
  const auto [values, bytes] = block_of(weights);
  return definition("WEIGHTS", static_cast<int>(weights)) + definition("BLOCK_VALUES", values) +
         definition("BLOCK_HALVES", bytes / 2) + definition("BODY_HALVES", bytes / 16 * 8) +
         definition("HEAD_HALVES", bytes % 16 / 2) +
         definition("HEAD_FIRST", weights == Type::q6_k ? 0 : 1) +
         definition("INTERLEAVED", interleaved);
}

std::int64_t halves_of(Type weights, std::int64_t values) { return bytes_of(weights, values) / 2; }

std::int64_t rows_side_by_side(Type type, const Device& device) {
  return objection_to_simd(device) ? 1 : native_width(type, device);
}

double decoding_instructions(Type weights) {
  if (!is_quantised(weights)) return 1;
  return weights == Type::q8_0 || weights == Type::q4_0 ? 3.5 : 4.5;
}

}  // namespace clsweep::gemm
