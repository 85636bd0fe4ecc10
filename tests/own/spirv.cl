// A GEMM with two specialisation constants. Clang turns this function's calls into those.
int __attribute__((overloadable)) __spirv_SpecConstant(int id, int fallback);

kernel void specialised(int n, global const float* a, global const float* b, global float* c) {
  const int rows = __spirv_SpecConstant(7, 0);
  const int k = __spirv_SpecConstant(8, 0);
  const int x = get_global_id(0);
  for (int y = get_global_id(1) * rows; y < (get_global_id(1) + 1) * rows; ++y) {
    float sum = 0;
    for (int i = 0; i < k - TERMS_DROPPED; ++i) sum += a[y * k + i] * b[i * n + x];
    c[y * n + x] = sum;
  }
}
