// Prepares quantised weights as blocks.cl describes. A work-item moves one block. Rows that only
// fill up the last group repeat the last one.

kernel void interleave(global const ushort* restrict from, long offset, int from_ld,
                       int from_stride, global ushort* restrict to, int to_ld, int rows, int blocks,
                       int items) {
  const uint item = get_global_id(0), padded_rows = ceil_div(rows, INTERLEAVED) * INTERLEAVED;
  if (item >= items) return;
  const uint block = item % blocks, line = item / blocks, lane = line % INTERLEAVED;
  from += (offset / BLOCK_VALUES + block) * BLOCK_HALVES + line / padded_rows * from_stride +
          min(line % padded_rows, (uint)rows - 1) * from_ld;
  to += (line - lane) * to_ld;
  for (uint i = 0; i < BODY_HALVES; ++i) {
    to[(block * BODY_HALVES + (i & ~1u)) * INTERLEAVED + 2 * lane + i % 2] =
        from[(HEAD_FIRST ? HEAD_HALVES : 0) + i];
  }
  for (uint i = 0; i < HEAD_HALVES; ++i) {
    to[(blocks * BODY_HALVES + block * HEAD_HALVES + i) * INTERLEAVED + lane] =
        from[(HEAD_FIRST ? 0 : BODY_HALVES) + i];
  }
}
