// C = alpha * A * B + beta * C, row-major. Each work-item sums a block of ROWS x COLUMNS.
kernel void blocked_gemm(int m, int n, int k, float alpha, global const float* a,
                         global const float* b, float beta, global float* c) {
  const int left = get_global_id(0) * COLUMNS;
  const int top = get_global_id(1) * ROWS;
  if (left >= n || top >= m) return;

  float sums[ROWS][COLUMNS] = {{0}};
  for (int i = 0; i < k; ++i) {
#pragma unroll
    for (int y = 0; y < ROWS; ++y) {
      const float factor = a[(top + y) * k + i];
#pragma unroll
      for (int x = 0; x < COLUMNS; ++x) sums[y][x] += factor * b[i * n + left + x];
    }
  }
  for (int y = 0; y < ROWS; ++y) {
    for (int x = 0; x < COLUMNS; ++x) {
      global float* out = &c[(top + y) * n + left + x];
      *out = alpha * sums[y][x] + (beta == 0 ? 0 : beta * *out);
    }
  }
}
