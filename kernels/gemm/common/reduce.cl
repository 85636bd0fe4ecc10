// Adds up the parts of a split sum and writes C. The order is fixed, so every call gives the same
// bits. LANES work-items share one quad.
//
// Layout      A's buffer holds the parts, as [split][batch][m][quads of a row]
// Parameters  LANES, GROUP_SIZE

#define QUADS (GROUP_SIZE / LANES)

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void reduce(PRODUCT_PARAMETERS) {
  local sum4 shares[LANES > 1 ? GROUP_SIZE : 1];
  const Output c = OUTPUT_C;
  const uint quads_across = ceil_div(n, 4), quads = quads_across * m * batch;
  const uint item = get_local_id(0), lane = item / QUADS;
  const uint quad = get_group_id(0) * QUADS + item % QUADS, line = quad / quads_across;
  global const sum4* parts = (global const sum4*)a_data + a_offset / 4 + min(quad, quads - 1);

  sum4 sums = 0;
  const int splits = ceil_div(k, split_depth);
  UNROLL_BY(8)
  for (int split = lane; split < splits; split += LANES) sums += READ(sum4, parts + split * quads);
  if (LANES > 1) {
    shares[item] = sums;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane > 0 || quad >= quads) return;
  for (int other = 1; other < LANES; ++other) sums += shares[item + other * QUADS];
  store_quad(matrix_of(c, line / m), line % m, quad % quads_across * 4, sums, false);
}
