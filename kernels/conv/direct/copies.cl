// Copies part of an image so that what any tap sees of a run of results lies side by side.
//
// A copy holds the image as one tap along x sees it, with its padding and without what the stride
// steps over, in rows as long as the result's. The taps along y share a copy, each starting some
// rows further down. With a stride, there is a copy for each remainder of a row's number, which is
// its *phase*.
//
// Layout      [channel][phase][tap along x][pitch]
// Parameters  R, S, STRIDE_Y, STRIDE_X, DILATION_Y, DILATION_X, PHASES

// The channels of one group of one image.
typedef struct {
  global const in_t* tensor;
  int elements, first;  // of the whole tensor, and where these channels start in it
  int channels, height, width, pad_top, pad_left, result_width;
} Image;

// Where the tap's copy starts, for each tap in the filter's order.
INLINE void find_taps(Image image, int pitch, local int* taps) {
  for (int channel = 0; channel < image.channels; ++channel) {
    for (int r = 0; r < R; ++r) {
      const int copy = (channel * PHASES + r * DILATION_Y % STRIDE_Y) * S;
      for (int s = 0; s < S; ++s)
        *taps++ = (copy + s) * pitch + r * DILATION_Y / STRIDE_Y * image.result_width;
    }
  }
}

// One vector of a row for each tap along x. `row` is where the row starts in the tensor.
INLINE void copy_vectors(Image image, int row, int left, local sum_t* to, int pitch) {
  const long first = (long)row + left;
  if ((STRIDE_X == 1 || STRIDE_X == 2 || STRIDE_X == 4) && first >= 0 &&
      first + (S - 1) * DILATION_X + (long)WIDTH * STRIDE_X <= image.elements) {
    const lanes columns = left + STRIDE_X * lane_numbers();
    UNROLL_BY(4)
    for (int s = 0; s < S; ++s) {
      const vector pixels = load_spaced(image.tensor + first + s * DILATION_X, STRIDE_X);
      const lanes stored = AS_UNSIGNED(columns + s * DILATION_X) < (uint)image.width;
      STORE_VECTOR(stored ? pixels : 0, 0, to + s * pitch);
    }
    return;
  }
  for (int s = 0; s < S; ++s) {
    UNROLL_BY(1)
    for (int i = 0; i < WIDTH; ++i) {
      const long column = left + s * DILATION_X + (long)i * STRIDE_X;
      to[s * pitch + i] =
          column >= 0 && column < image.width ? widen(image.tensor[row + column]) : 0;
    }
  }
}

// For `count` results from `first` on. A vector that runs over the end of a row is overwritten by
// the next row's.
INLINE void copy_image(Image image, int first, int count, local sum_t* copies, int pitch) {
  int y = first / image.result_width, x = first % image.result_width;
  for (int done = 0; done < count;) {
    for (int phase = 0; phase < PHASES; ++phase) {
      const long row = (long)y * STRIDE_Y + phase - image.pad_top;
      for (int channel = 0; channel < image.channels; ++channel) {
        local sum_t* to = copies + (channel * PHASES + phase) * S * pitch + done;
        if (row >= 0 && row < image.height) {
          copy_vectors(image, image.first + (channel * image.height + row) * image.width,
                       x * STRIDE_X - image.pad_left, to, pitch);
        } else {
          for (int s = 0; s < S; ++s) STORE_VECTOR((vector)0, 0, to + s * pitch);
        }
      }
    }
    const int copied = min(WIDTH, image.result_width - x);
    done += copied;
    x += copied;
    if (x == image.result_width) x = 0, ++y;
  }
}
