// A stride above the filter's size leaves pixels that no product reaches.
kernel void scale_by_beta(global out_t* data, long offset, int elements, scalar_t beta) {
  const uint first = get_group_id(0) * get_local_size(0) * 4 + get_local_id(0);
  UNROLL
  for (uint i = 0; i < 4; ++i) {
    const uint index = first + i * get_local_size(0);
    if (index < elements) store_element(data + offset + index, 0, 0, beta, 0, 0);
  }
}
