// The transforms of squares.cl, with a work-item for each square of each channel.

// Declares the work-item's group and channel, the place (y, x) of its square, and that place's
// index `corner`.
#define LOCATE_SQUARE                                                                   \
  const uint item = get_global_id(0), plane = groups * channels * squares;              \
  if (item >= plane) return;                                                            \
  const uint group = groups > 1 ? item / (channels * squares) : 0;                      \
  const uint within = item - group * channels * squares;                                \
  const uint channel = CHANNELS_LAST ? within % channels : within / squares;            \
  const uint square = CHANNELS_LAST ? within / channels : within % squares;             \
  const uint image = square / across / down;                                            \
  const int y = top + square / across % down * TILE, x = left + square % across * TILE; \
  const int corner =                                                                    \
      group * group_step + image * image_step + channel * channel_step + y * y_step + x * x_step

#define IS_INSIDE(i, j) ((image < images) & ((uint)(y + (i)) < height) & ((uint)(x + (j)) < width))

#if !BACK
kernel void transform(global const in_t* restrict tensor, long offset,
                      global float* restrict points, long points_offset, SQUARES_PARAMETERS) {
  LOCATE_SQUARE;
  tensor += offset;
  float given[SIDE * SIDE], transformed[POINTS * POINTS];
  UNROLL
  for (int cell = 0; cell < SIDE * SIDE; ++cell) {
    const int i = cell / SIDE, j = cell % SIDE;
    given[cell] = IS_INSIDE(i, j) ? widen(tensor[corner + i * y_step + j * x_step]) : 0;
  }
  sandwich(given, transformed);
  UNROLL
  for (int point = 0; point < POINTS * POINTS; ++point)
    points[points_offset + point * plane + item] = transformed[point];
}
#else
// ROW_QUADS promises that each row of a square is an aligned quad that lies wholly inside or
// outside.
#define CELLS_A_STORE (ROW_QUADS ? 4 : 1)

INLINE void store_cells(global out_t* to, const float* sums, scalar_t alpha, scalar_t beta,
                        scalar_t slope, float added) {
#if ROW_QUADS
  float4 quad = alpha * (float4)(sums[0], sums[1], sums[2], sums[3]) + added;
  if (beta != 0) quad += beta * widen4(*(global const out4*)to);
  store_words(to, narrow(activate(quad, slope)));
#else
  store_element(to, sums[0], alpha, beta, slope, added);
#endif
}

kernel void transform(global out_t* restrict tensor, long offset,
                      global const float* restrict points, long points_offset, SQUARES_PARAMETERS,
                      SCALAR_PARAMETERS, global const bias_t* restrict bias, long bias_offset) {
  LOCATE_SQUARE;
  tensor += offset;
  float transformed[POINTS * POINTS], sums[SIDE * SIDE];
  UNROLL
  for (int point = 0; point < POINTS * POINTS; ++point)
    transformed[point] = points[points_offset + point * plane + item];
  sandwich(transformed, sums);
  const float added = BIAS ? widen(bias[bias_offset + group * channels + channel]) : 0;
  UNROLL
  for (int store = 0; store < SIDE * SIDE / CELLS_A_STORE; ++store) {
    const int cell = store * CELLS_A_STORE, i = cell / SIDE, j = cell % SIDE;
    if (!IS_INSIDE(i, j)) continue;
    store_cells(tensor + (corner + i * y_step + j * x_step), &sums[cell], alpha, beta, SLOPE,
                added);
  }
}
#endif
