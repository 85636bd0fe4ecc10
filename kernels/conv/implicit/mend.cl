// Works out again, by the definition, each element of backward-data's output that came out as NaN.
// The product before it has zeros for the taps that a pixel lacks, and an infinite gradient times
// such a zero is NaN. On finite data it only reads the output once. Beta is 0.
//
// Parameters  RUN  elements that a work-item looks at

kernel void mend_nans(LAYER_PARAMETERS, int elements) {
  const Layer l = LAYER;
  const uint lanes = get_local_size(0), first = get_group_id(0) * lanes * RUN + get_local_id(0);
  c += c_offset;
  uint spoiled = 0;
  UNROLL
  for (int i = 0; i < RUN; ++i) {
    const uint index = first + i * lanes;
    if (index < elements && isnan(widen(c[index]))) spoiled |= 1u << i;
  }
  for (uint index = first; spoiled != 0; index += lanes, spoiled >>= 1) {
    if ((spoiled & 1) == 0) continue;
    const int4 at = place_of(image_shape(l), index);
    store_element(c + index, backward_data(l, at, a + a_offset, b + b_offset), alpha, 0, SLOPE,
                  BIAS ? widen(bias[bias_offset + at.s1]) : 0);
  }
}
