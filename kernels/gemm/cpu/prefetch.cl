// Asks for a line of memory to be brought into the second-level cache. Any address will do.

#if defined(__x86_64__) || defined(__aarch64__)
#define FETCH_LINE(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define FETCH_LINE(address) prefetch(address, 1)
#endif
#define LINE (64 / (int)sizeof(in_t))
