// Inlining, unrolling and other small parts that every kernel uses.

// Unless a function is inlined, PoCL 3.1 may give all work-groups one copy of a local array in it.
#ifdef DRIVER_INLINES  // see kernels/workarounds.cpp
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define PRAGMA(text) _Pragma(#text)
#define UNROLL PRAGMA(unroll)
#define UNROLL_UP_TO(most) UNROLL  // for a count that is known only after inlining
#define UNROLL_BY(count) PRAGMA(unroll count)
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)

// `i` must be known at compile time for this to cost nothing.
#define ELEMENT(quad, i) \
  ((i) == 0 ? (quad).x : (i) == 1 ? (quad).y : (i) == 2 ? (quad).z : (quad).w)

INLINE int ceil_div(int a, int b) { return (a - 1) / b + 1; }
