// The transforms of Winograd's F(TILE x TILE, 3 x 3). Each turns small squares X of a tensor into
// T X T', or back, with one of three matrices T. Between them, the convolution is POINTS x POINTS
// independent matrix products.
//
// Layout      the transformed side is f32 [point][channel][square], or [point][square][channel] if
//             CHANNELS_LAST. Squares past the tensor's end are zero
// Parameters  TILE    2 or 4    BACK  from the transformed side to the tensor
//             MATRIX  that of the overlapping squares of an input, of a filter, or of a result
//             VALUE   float, or a vector of them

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
INLINE void multiply(const VALUE* from, int lines, VALUE* to) {
  UNROLL
  for (int i = 0; i < AFTER; ++i) {
    UNROLL
    for (int line = 0; line < lines; ++line) {
      VALUE sum = -0.0f;
      UNROLL
      for (int j = 0; j < BEFORE; ++j) {
        const float factor = BACK ? matrix[j][i] : matrix[i][j];
        if (factor != 0) sum += factor * from[line * BEFORE + j];
      }
      to[i * lines + line] = sum;
    }
  }
}

INLINE void sandwich(const VALUE* from, VALUE* to) {
  VALUE half_way[AFTER * BEFORE];
  multiply(from, BEFORE, half_way);
  multiply(half_way, AFTER, to);
}

#define SQUARES_PARAMETERS                                                                       \
  int images, int channels, int height, int width, int image_step, int channel_step, int y_step, \
      int x_step, int origin, int top, int left, int down, int across, int squares
