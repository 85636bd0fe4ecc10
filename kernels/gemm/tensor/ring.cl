// The ring of slices between the work-items that fill it and those that multiply with wgmma.
//
// SM90A hides an instruction from the compiler until the host has retargeted the PTX.
//
// Parameters  WARPGROUPS  that multiply
//             STAGES      slices in the ring
//             B_CODED     B stays out of the ring, since the warpgroups decode it

#define SM90A "//@"
#if B_CODED
#define B_IN_RING 0
#else
#define B_IN_RING 1
#endif
#define RING_STAGE (B_IN_RING ? STAGE : A_BYTES)
#define CONSUMERS (WARPGROUPS * 128)
#define MAPS 4  // of copy_engine.cl
#define MAP_BYTES 128
#define MEET ASM("bar.sync 1, %0;" ::"n"(CONSUMERS) : "memory")  // for joining.cl

INLINE void init_barrier(uint barrier, uint arrivals) {
  ASM("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

INLINE void arrive(uint barrier) {
  ASM("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

INLINE void arrive_and_expect(uint barrier, uint bytes) {
  ASM("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier),
      "r"(bytes) : "memory");
}

INLINE void wait_for(uint barrier, uint phase) {
  uint done;
  do {
    ASM("{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, "
        "p;}" : "=r"(done) : "r"(barrier),
        "r"(phase) : "memory");
  } while (!done);
}

// A stage's barriers say when it is full and when it is empty again.
typedef struct {
  Address stages, barriers;
  uint stage, phase;
} Ring;

INLINE Address slices_of(Ring ring) { return ring.stages + ring.stage * RING_STAGE; }
INLINE Address full_barrier(Ring ring, uint stage) { return ring.barriers + stage * 8; }
INLINE Address empty_barrier(Ring ring, uint stage) { return ring.barriers + (STAGES + stage) * 8; }

INLINE void advance(Ring* ring) {
  if (++ring->stage < STAGES) return;
  ring->stage = 0;
  ring->phase ^= 1;
}
