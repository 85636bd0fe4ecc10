// Adds up the parts of a split sum and writes C. The order is fixed, so every call gives the same
// bits. A work-item owns one quad.
//
// Layout  parts is [split][batch][m][quads of a row]

kernel void reduce(int m, int n, int batch, int splits, scalar_t alpha, scalar_t beta,
                   global const sum4* restrict parts, long parts_offset,
                   global out_t* restrict c_data, long c_offset, int ldc, int c_stride,
                   global const bias_t* restrict bias, long bias_offset) {
  const uint quads_across = ceil_div(n, 4), quads = quads_across * m * batch;
  const uint quad = get_global_id(0), line = quad / quads_across;
  if (quad >= quads) return;

  parts += parts_offset + quad;
  sum4 sums = 0;
  UNROLL_BY(8)
  for (int split = 0; split < splits; ++split) sums += parts[split * quads];

  const Output c = {c_data + c_offset + line / m * c_stride, m, n, ldc, alpha, beta,
                    bias + bias_offset};
  store_quad(c, line % m, quad % quads_across * 4, sums, false);
}
