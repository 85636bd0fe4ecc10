// Moves 32-bit words into and out of a slice, for a unit that has no instruction of its own for
// that.

#define COPIES_ITSELF 0
#define CLOSE_COPIES
#define AWAIT_COPIES(but_last)

typedef local uchar* Address;
INLINE Address address_of(local void* pointer) { return pointer; }
INLINE void store_chunk(Address to, uint4 chunk) { *(local uint4*)to = chunk; }

#define STORED(type, start, slice, row, k) (*(local const type*)(start + place_of(slice, row, k)))

// A row's elements from k on, which fill `count` words: a power of two. Bytes lie along K.
INLINE void read_along_k(Address start, Slice slice, uint row, uint k, int count, uint* words) {
  if (slice.k_major && count >= 4) {
    UNROLL
    for (int i = 0; i < count / 4; ++i)
      vstore4(STORED(uint4, start, slice, row, k + i * 16 / BYTES), i, words);
  } else if (BYTES == 8 || (slice.k_major && count == 2)) {
    UNROLL
    for (int i = 0; i < count / 2; ++i) vstore2(STORED(uint2, start, slice, row, k + i), i, words);
  } else if (BYTES == 4 || slice.k_major) {
    UNROLL
    for (int i = 0; i < count; ++i) words[i] = STORED(uint, start, slice, row, k + i);
  } else {
    UNROLL
    for (int i = 0; i < count; ++i) {
      words[i] = as_uint((ushort2)(STORED(ushort, start, slice, row, k + 2 * i),
                                   STORED(ushort, start, slice, row, k + 2 * i + 1)));
    }
  }
}
