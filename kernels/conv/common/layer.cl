// The arguments of kernels that see a convolution as it is, and not as a product.
//
// Parameters  PASS, NHWC
//             LAYER, GEOMETRY_PARAMETERS  a Layer's initialiser and its arguments, written by the
//             host

// The geometry along the height, or along the width.
typedef struct {
  int image, filter, result, stride, dilation, pad;
} Direction;

typedef struct {
  int n, c, k, groups;
  Direction y, x;
} Layer;

// A and B are what the pass reads: image and filter, result and filter, or result and image.
#define LAYER_PARAMETERS                                                                          \
  SCALAR_PARAMETERS, global const in_t *restrict a, long a_offset, global const in_t *restrict b, \
      long b_offset, global out_t *restrict c, long c_offset, global const bias_t *restrict bias, \
      long bias_offset, GEOMETRY_PARAMETERS

typedef struct {
  int channels, height, width;
} Shape;

INLINE Shape shape(int channels, int height, int width) {
  const Shape result = {channels, height, width};
  return result;
}

INLINE Shape image_shape(Layer l) { return shape(l.c, l.y.image, l.x.image); }
INLINE Shape filter_shape(Layer l) { return shape(l.c / l.groups, l.y.filter, l.x.filter); }
INLINE Shape result_shape(Layer l) { return shape(l.k, l.y.result, l.x.result); }

INLINE int index_of(Shape s, int outer, int channel, int y, int x) {
  return NHWC ? ((outer * s.height + y) * s.width + x) * s.channels + channel
              : ((outer * s.channels + channel) * s.height + y) * s.width + x;
}

// The reverse: outer, channel, y and x.
INLINE int4 place_of(Shape s, uint index) {
  const uint channels = s.channels, height = s.height, width = s.width;
  const uint pixel = NHWC ? index / channels : index;
  return (int4)(index / (channels * height * width),
                (NHWC ? index : index / (height * width)) % channels, pixel / width % height,
                pixel % width);
}

INLINE bool is_within(Shape s, int y, int x) {
  return ((uint)y < (uint)s.height) & ((uint)x < (uint)s.width);
}
