// What implicit GEMM sometimes needs done first.

// Copies lines of `channels` into lines of `padded`, filled up with zeros. A work-item writes a
// quad.
kernel void pad_channels(global const in_t* from, long from_offset, global in4* to, long to_offset,
                         int lines, int channels, int padded) {
  const uint quad = get_global_id(0), line = quad / (padded / 4);
  if (line >= lines) return;
  const int first = quad % (padded / 4) * 4, left = channels - first;
  from += from_offset + line * channels + first;
  to[to_offset / 4 + quad] = (in4)(left > 0 ? from[0] : 0, left > 1 ? from[1] : 0,
                                   left > 2 ? from[2] : 0, left > 3 ? from[3] : 0);
}

// A stride above the filter's size leaves pixels that no product reaches.
kernel void scale_by_beta(global out_t* data, long offset, int elements, scalar_t beta) {
  const uint first = get_group_id(0) * get_local_size(0) * 4 + get_local_id(0);
  UNROLL
  for (uint i = 0; i < 4; ++i) {
    const uint index = first + i * get_local_size(0);
    if (index < elements) store_element(data + offset + index, 0, 0, beta, 0);
  }
}
