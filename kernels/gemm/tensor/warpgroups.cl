// What the warpgroups that multiply with wgmma do, whatever their operands are.
//
// Parameters  SUMS                         of a work-item
//             SUM_REGISTERS, SUM_OPERANDS  wgmma's long lists, written by the host

#define TEXT_NOW(x) #x
#define TEXT(x) TEXT_NOW(x)
#if INPUT == F16
#define WGMMA_TYPES "k16.f32.f16.f16"
#elif INPUT == BF16
#define WGMMA_TYPES "k16.f32.bf16.bf16"
#elif INPUT == TF32
#define WGMMA_TYPES "k8.f32.tf32.tf32"
#else
#define WGMMA_TYPES "k32.s32.s8.s8"
#endif

// Tells wgmma where the `quarter`th 32 bytes of K lie: the address, the distances between boxes and
// between groups of 8 lines, and the swizzle.
INLINE ulong describe(uint slice, bool k_major, int quarter) {
  const uint address = slice + quarter * (k_major ? 32 : 16 * SLICE_BYTES);
  const ulong between_boxes = k_major ? 16 : TILE_K * SLICE_BYTES, between_groups = 8 * SLICE_BYTES;
  return address / 16 | between_boxes / 16 << 16 | between_groups / 16 << 32 | 1UL << 62;
}

#define BEGIN_PRODUCTS ASM(SM90A "wgmma.fence.sync.aligned;" :: : "memory")
#define END_PRODUCTS ASM(SM90A "wgmma.commit_group.sync.aligned;" :: : "memory")
#define AWAIT_PRODUCTS(but_last) \
  ASM(SM90A "wgmma.wait_group.sync.aligned %0;" ::"n"(but_last) : "memory")

// The compiler does not know that wgmma writes later, and must not move uses of the sums past here.
INLINE void pin(sum_t* sums) {
  UNROLL
  for (int i = 0; i < SUMS; ++i) ASM("" : SUM_OPERAND(sums[i])::"memory");
}

INLINE void clear(sum_t* sums) {
  UNROLL
  for (int i = 0; i < SUMS; ++i) sums[i] = 0;
  pin(sums);
}

INLINE Address await_stage(Ring ring) {
  wait_for(full_barrier(ring, ring.stage), ring.phase);
  SEE_FILLED_STAGE;
  return slices_of(ring);
}

INLINE void release(Ring ring, uint stage) {
  if (get_local_id(0) % 128 == 0) arrive(empty_barrier(ring, stage));
}

// How far along K a tile's products have been started, and the last stage that they took.
typedef struct {
  int done;
  uint stage;
} Progress;

// Leaves this stage's products under way, and releases the stage before it.
INLINE int next_stage(Ring* ring, Progress* progress) {
  AWAIT_PRODUCTS(1);
  if (progress->done > 0) release(*ring, progress->stage);
  progress->stage = ring->stage;
  advance(ring);
  return progress->done += TILE_K;
}

INLINE void await_sums(Ring ring, Progress progress, sum_t* sums) {
  AWAIT_PRODUCTS(0);
  release(ring, progress.stage);
  pin(sums);
}
