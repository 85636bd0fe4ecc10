// Faults that the check must find, and a sound kernel in which it must find none.
//
// Parameters  SUMS     how many sums each work-item keeps: 16, 64 or 576
//             INDEXED  which sum comes next depends on the data
//             PRECISE  no multiply-add may be fused

#define TIMES_4(X, i) X(4 * (i)) X(4 * (i) + 1) X(4 * (i) + 2) X(4 * (i) + 3)
#define TIMES_16(X, i) \
  TIMES_4(X, 4 * (i)) TIMES_4(X, 4 * (i) + 1) TIMES_4(X, 4 * (i) + 2) TIMES_4(X, 4 * (i) + 3)
#if SUMS == 16
#define EACH(X) TIMES_4(X, 0)
#elif SUMS == 64
#define EACH(X) TIMES_16(X, 0)
#else
#define TIMES_48(X, i) TIMES_16(X, 3 * (i)) TIMES_16(X, 3 * (i) + 1) TIMES_16(X, 3 * (i) + 2)
#define EACH(X) TIMES_48(X, 0) TIMES_48(X, 1) TIMES_48(X, 2)
#endif

#define LOAD(i) sums[i] = data[item + 256 * (i)];
#ifdef PRECISE
#pragma OPENCL FP_CONTRACT OFF
#define ADD(i) sums[i] = sums[i] * x + y;
#else
#define ADD(i) sums[i] = mad(sums[i], x, y);
#endif
#define STORE(i) data[item + 256 * (i)] = sums[i];

kernel __attribute__((reqd_work_group_size(256, 1, 1))) void planted(global float4* data,
                                                                     int steps) {
  const int item = get_local_id(0);
  float4 sums[SUMS / 4];
  EACH(LOAD)
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    const float4 x = data[item + step], y = x.wzyx;
#ifdef INDEXED
    ADD(as_uint(x.x) % (SUMS / 4))
#else
    EACH(ADD)
#endif
  }
  EACH(STORE)
}
