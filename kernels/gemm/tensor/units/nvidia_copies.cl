// How chunks reach local memory on NVIDIA's GPUs. See copying.cl.
//
// Parameters  CACHED  chunks stay in the first-level cache, for a window that reads them again

#define COPIES_ITSELF (PTX_LEVEL >= 80)

#if COPIES_ITSELF
#if CACHED
#define CACHING "ca"
#else
#define CACHING "cg"
#endif

INLINE void start_chunk(Address to, global const uint4* from, bool wanted) {
  ASM("cp.async." CACHING ".shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
      "r"(wanted ? 16 : 0) : "memory");
}

#define CLOSE_COPIES ASM("cp.async.commit_group;" :: : "memory")
#define AWAIT_COPIES(but_last) ASM("cp.async.wait_group %0;" ::"n"(but_last) : "memory")
#else
INLINE void store_chunk(Address to, uint4 chunk) {
  ASM("st.shared.v4.b32 [%0], {%1,%2,%3,%4};" ::"r"(to), "r"(chunk.x), "r"(chunk.y), "r"(chunk.z),
      "r"(chunk.w) : "memory");
}

#define CLOSE_COPIES
#define AWAIT_COPIES(but_last)
#endif
