// The transforms of Winograd's F(TILE x TILE, TAPS x TAPS). Each turns small squares X of a tensor
// into T X T', or back, with one of three matrices T. Between them, the convolution of each group
// is POINTS x POINTS independent matrix products.
//
// Layout      the transformed side is f32 [point][group][channel][square], or
//             [point][group][square][channel] if CHANNELS_LAST. Squares past the tensor's end are
//             zero
// Parameters  TILE    2 or 4    TAPS  3 or 5    BACK  from the transformed side to the tensor
//             MATRIX  that of the overlapping squares of an input, of a filter, or of a result
//             TURNED  the square is read from its last cell to its first
//             VALUE   float, or a vector of them

#define POINTS (TILE + TAPS - 1)
#define OF_INPUT 0
#define OF_FILTER 1
#define OF_RESULT 2
#define SIDE (MATRIX == OF_INPUT ? POINTS : MATRIX == OF_FILTER ? TAPS : TILE)

// From interpolation at 0, 1 and -1, then 2 and -2, then 1/2 and -1/2, and at infinity.
// clang-format off
constant float powers[7][5] = {
    {1, 0, 0, 0,  0}, {1,  1, 1,  1,  1}, {1,  -1,    1,    -1,      1},
    {1, 2, 4, 8, 16}, {1, -2, 4, -8, 16}, {1, .5f, .25f, .125f, .0625f},
    {1, -.5f, .25f, -.125f, .0625f}};
#if POINTS == 4
constant float of_input[4][4] = {{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, -1, 0, 1}};
constant float weights[3] = {1, .5f, .5f};
#elif POINTS == 6
constant float of_input[6][6] = {
    {4,  0, -5,  0, 1, 0}, {0, -4, -4,  1, 1, 0}, {0, 4, -4, -1, 1, 0},
    {0, -2, -1,  2, 1, 0}, {0,  2, -1, -2, 1, 0}, {0, 4,  0, -5, 0, 1}};
constant float weights[5] = {1.f / 4, -1.f / 6, -1.f / 6, 1.f / 24, 1.f / 24};
#else
constant float of_input[8][8] = {
    {1,  0, -5.25f,     0,  5.25f,     0, -1, 0}, {0,    1,    1, -4.25f, -4.25f,      1, 1, 0},
    {0, -1,      1, 4.25f, -4.25f,    -1,  1, 0}, {0,  .5f, .25f,  -2.5f, -1.25f,      2, 1, 0},
    {0, -.5f, .25f,  2.5f, -1.25f,    -2,  1, 0}, {0,    2,    4,  -2.5f,     -5,    .5f, 1, 0},
    {0, -2,      4,  2.5f,     -5,  -.5f,  1, 0}, {0,   -1,    0,  5.25f,      0, -5.25f, 0, 1}};
constant float weights[7] = {1, -2.f / 9, -2.f / 9, 1.f / 90, 1.f / 90, 32.f / 45, 32.f / 45};
#endif
// clang-format on

INLINE float matrix_at(int point, int cell) {
  if (TURNED) cell = SIDE - 1 - cell;
  if (MATRIX == OF_INPUT) return of_input[point][cell];
  if (point == POINTS - 1) return cell == SIDE - 1 ? 1 : 0;
  return (MATRIX == OF_FILTER ? weights[point] : 1) * powers[point][cell];
}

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
        const float factor = BACK ? matrix_at(j, i) : matrix_at(i, j);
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

// `channels` are those of one group.
#define SQUARES_PARAMETERS                                                                       \
  int images, int channels, int height, int width, int image_step, int channel_step, int y_step, \
      int x_step, int groups, int group_step, int top, int left, int down, int across, int squares
