// The forward pass for CPU drivers, in NCHW. A work-group is a single work-item, and owns a block
// of filters by a run of one image's results. It makes the copies of copies.cl, and then runs
// strips of filters along them, with a strip's sums in SIMD registers. The filters are read where
// they lie.
//
// Parameters  ROWS, VECTORS, WIDTH  the sums in registers: ROWS filters by VECTORS vectors of WIDTH
// Arguments   channels, filters     of one group
//             block_m, block_n      the block's filters and results
//             copies, pitch, taps   room for the copies, and for where each tap starts in them

// By the first `vectors` of the strip.
INLINE void convolve(global const in_t* filters[ROWS], local const sum_t* pixels,
                     local const int* taps, int depth, int vectors, vector sums[ROWS][VECTORS]) {
  UNROLL_BY(1)
  for (size_t tap = 0; tap < depth; ++tap) {
    vector seen[VECTORS];
    UNROLL
    for (int j = 0; j < VECTORS; ++j)
      seen[j] = j < vectors ? LOAD_VECTOR(j, pixels + taps[tap]) : 0;
    UNROLL
    for (int i = 0; i < ROWS; ++i) {
      const vector weight = widen(filters[i][tap]);
      UNROLL
      for (int j = 0; j < VECTORS; ++j) {
        if (j < vectors) sums[i][j] += weight * seen[j];
      }
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void direct(
    SCALAR_PARAMETERS, global const in_t* restrict a, long a_offset, global const in_t* restrict b,
    long b_offset, global out_t* restrict c, long c_offset, global const bias_t* restrict bias,
    long bias_offset, int images, int groups, int channels, int filters, int height, int width,
    int pad_top, int pad_left, int result_width, int results, int block_m, int block_n, int pitch,
    local sum_t* restrict copies, local int* restrict taps) {
  const int down = ceil_div(filters, block_m), across = ceil_div(results, block_n);
  const int block = get_group_id(0), matrix = block / across / down, group = matrix % groups;
  const int row = block / across % down * block_m, column = block % across * block_n;
  const int rows = min(block_m, filters - row), columns = min(block_n, results - column);
  const int depth = channels * R * S, image_size = channels * height * width;

  const Image image = {a + a_offset,
                       images * groups * image_size,
                       matrix * image_size,
                       channels,
                       height,
                       width,
                       pad_top,
                       pad_left,
                       result_width};
  const Output output = {.data = c + c_offset + matrix * filters * results,
                         .rows = filters,
                         .columns = results,
                         .ld = results,
                         .alpha = alpha,
                         .beta = beta,
                         .slope = SLOPE,
                         .bias = bias + bias_offset + group * filters};
  const int overhang = (R - 1) * DILATION_Y / STRIDE_Y * result_width;
  find_taps(image, pitch, taps);
  copy_image(image, column, ceil_div(columns, WIDTH) * WIDTH + overhang, copies, pitch);

  for (int y = 0; y < rows; y += ROWS) {
    global const in_t* strip[ROWS];
    UNROLL
    for (int i = 0; i < ROWS; ++i)
      strip[i] = b + b_offset + (group * filters + min(row + y + i, filters - 1)) * depth;
    for (int x = 0; x < columns; x += COLUMNS) {
      vector sums[ROWS][VECTORS];
      UNROLL
      for (int i = 0; i < ROWS * VECTORS; ++i) sums[i / VECTORS][i % VECTORS] = 0;
      const int vectors = min(ceil_div(columns - x, WIDTH), VECTORS);
      UNROLL
      for (int count = 1; count <= VECTORS; ++count) {
        if (count == vectors) convolve(strip, copies + x, taps, depth, count, sums);
      }
      store_strip(output, row + y, column + x, sums);
    }
  }
}
