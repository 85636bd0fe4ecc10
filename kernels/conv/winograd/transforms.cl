// The transforms of Winograd's F(TILE x TILE, 3 x 3). Each turns small squares X of a tensor into
// T X T', or back, with one of three matrices T. Between them, the convolution is POINTS x POINTS
// independent matrix products. A work-item owns one square of one channel.
//
// Layout      the transformed side is f32 [point][channel][square], or [point][square][channel] if
//             CHANNELS_LAST. Squares past the tensor's end are zero
// Parameters  TILE    2 or 4    BACK  from the transformed side to the tensor
//             MATRIX  that of the overlapping squares of an input, of a filter, or of a result

#define POINTS (TILE + 2)
#define OF_INPUT 0
#define OF_FILTER 1
#define OF_RESULT 2
#define SIDE (MATRIX == OF_INPUT ? POINTS : MATRIX == OF_FILTER ? 3 : TILE)

// From interpolation at 0, 1, -1, then 2 and -2, and infinity.
// clang-format off
#if TILE == 2 && MATRIX == OF_INPUT
constant float matrix[POINTS][SIDE] = {{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, -1, 0, 1}};
#elif TILE == 2 && MATRIX == OF_FILTER
constant float matrix[POINTS][SIDE] = {{1, 0, 0}, {.5f, .5f, .5f}, {.5f, -.5f, .5f}, {0, 0, 1}};
#elif TILE == 2
constant float matrix[POINTS][SIDE] = {{1, 0}, {1, 1}, {1, -1}, {0, 1}};
#elif MATRIX == OF_INPUT
constant float matrix[POINTS][SIDE] = {
    {4,  0, -5,  0, 1, 0}, {0, -4, -4,  1, 1, 0}, {0, 4, -4, -1, 1, 0},
    {0, -2, -1,  2, 1, 0}, {0,  2, -1, -2, 1, 0}, {0, 4,  0, -5, 0, 1}};
#elif MATRIX == OF_FILTER
constant float matrix[POINTS][SIDE] = {
    {1.f / 4,  0,        0},       {-1.f / 6, -1.f / 6,  -1.f / 6}, {-1.f / 6, 1.f / 6, -1.f / 6},
    {1.f / 24, 1.f / 12, 1.f / 6}, {1.f / 24, -1.f / 12,  1.f / 6}, {0,        0,        1}};
#else
constant float matrix[POINTS][SIDE] = {
    {1, 0, 0, 0}, {1, 1, 1, 1}, {1, -1, 1, -1}, {1, 2, 4, 8}, {1, -2, 4, -8}, {0, 0, 0, 1}};
#endif
// clang-format on

// Going back, the matrix is transposed.
#define BEFORE (BACK ? POINTS : SIDE)
#define AFTER (BACK ? SIDE : POINTS)

// Multiplies each of `lines` by the matrix, and transposes the result.
INLINE void multiply(const float* from, int lines, float* to) {
  UNROLL
  for (int i = 0; i < AFTER; ++i) {
    UNROLL
    for (int line = 0; line < lines; ++line) {
      float sum = -0.0f;
      UNROLL
      for (int j = 0; j < BEFORE; ++j) {
        const float factor = BACK ? matrix[j][i] : matrix[i][j];
        if (factor != 0) sum += factor * from[line * BEFORE + j];
      }
      to[i * lines + line] = sum;
    }
  }
}

INLINE void sandwich(const float* from, float* to) {
  float half_way[AFTER * BEFORE];
  multiply(from, BEFORE, half_way);
  multiply(half_way, AFTER, to);
}

#define SQUARES_PARAMETERS                                                                       \
  int images, int channels, int height, int width, int image_step, int channel_step, int y_step, \
      int x_step, int origin, int top, int left, int down, int across, int squares

// Declares the work-item's channel, the place (y, x) of its square, and that place's index
// `corner`.
#define LOCATE_SQUARE                                                                   \
  const uint item = get_global_id(0), plane = channels * squares;                       \
  if (item >= plane) return;                                                            \
  const uint channel = CHANNELS_LAST ? item % channels : item / squares;                \
  const uint square = CHANNELS_LAST ? item / channels : item % squares;                 \
  const uint image = square / across / down;                                            \
  const int y = top + square / across % down * TILE, x = left + square % across * TILE; \
  const int corner = origin + image * image_step + channel * channel_step + y * y_step + x * x_step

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
kernel void transform(global out_t* restrict tensor, long offset,
                      global const float* restrict points, long points_offset, SQUARES_PARAMETERS,
                      scalar_t alpha, scalar_t beta, global const bias_t* restrict bias,
                      long bias_offset) {
  LOCATE_SQUARE;
  tensor += offset;
  float transformed[POINTS * POINTS], sums[SIDE * SIDE];
  UNROLL
  for (int point = 0; point < POINTS * POINTS; ++point)
    transformed[point] = points[points_offset + point * plane + item];
  sandwich(transformed, sums);
  const float added = BIAS ? widen(bias[bias_offset + channel]) : 0;
  UNROLL
  for (int cell = 0; cell < SIDE * SIDE; cell += ROW_QUADS ? 4 : 1) {
    const int i = cell / SIDE, j = cell % SIDE;
    if (!IS_INSIDE(i, j)) continue;
    global out_t* to = tensor + (corner + i * y_step + j * x_step);
#if ROW_QUADS
    float4 quad =
        alpha * (float4)(sums[cell], sums[cell + 1], sums[cell + 2], sums[cell + 3]) + added;
    if (beta != 0) quad += beta * widen4(*(global const out4*)to);
    store_words(to, narrow(activate(quad)));
#else
    store_element(to, sums[cell], alpha, beta, added);
#endif
  }
}
#endif
