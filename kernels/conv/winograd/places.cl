// Where WIDTH squares lie in their tensor, one in each lane. They are neighbours on the transformed
// side.

typedef struct {
  int images, channels, height, width, image_step, channel_step, y_step, x_step;
  int groups, group_step, top, left, down, across, squares;
} Shape;

#define SHAPE_FROM_PARAMETERS                                                   \
  {images, channels,   height, width, image_step, channel_step, y_step, x_step, \
   groups, group_step, top,    left,  down,       across,       squares}

// The digits of each square's number within its group.
typedef struct {
  lanes channel, image, row, column;
} Places;

// Of the squares `first`, `first` + `spacing` and so on.
INLINE void find_places(const Shape* s, uint first, uint spacing, Places* places) {
  int channel[WIDTH], image[WIDTH], row[WIDTH], column[WIDTH];
  for (int lane = 0; lane < WIDTH; ++lane) {
    const uint item = first + lane * spacing;
    const uint square = CHANNELS_LAST ? item / s->channels : item % s->squares;
    channel[lane] = CHANNELS_LAST ? item % s->channels : item / s->squares;
    image[lane] = square / s->across / s->down;
    row[lane] = square / s->across % s->down;
    column[lane] = square % s->across;
  }
  places->channel = LOAD_VECTOR(0, channel);
  places->image = LOAD_VECTOR(0, image);
  places->row = LOAD_VECTOR(0, row);
  places->column = LOAD_VECTOR(0, column);
}

// A carry is -1 or 0. It comes from a sign, since Oclgrind takes a subtracted comparison for 255.
INLINE lanes add_digit(lanes* digit, lanes added, lanes carry, int radix) {
  *digit += added - carry;
  carry = JOIN(as_int, WIDTH)((uint)(radix - 1) - AS_UNSIGNED(*digit)) >> 31;
  *digit -= carry & radix;
  return carry;
}

// Adding digit by digit takes no division.
INLINE void advance(const Shape* s, Places* places, const Places* by) {
  lanes carry = CHANNELS_LAST ? add_digit(&places->channel, by->channel, 0, s->channels) : 0;
  carry = add_digit(&places->column, by->column, carry, s->across);
  carry = add_digit(&places->row, by->row, carry, s->down);
  carry = add_digit(&places->image, by->image, carry, CHANNELS_LAST ? INT_MAX : s->images);
  if (!CHANNELS_LAST) places->channel += by->channel - carry;
}

// The first cell of each square, which may lie in the padding. A lane with no square lies below the
// image.
typedef struct {
  int index[WIDTH], y[WIDTH], x[WIDTH];
} Corners;

INLINE void find_corners(const Shape* s, int group, const Places* p, Corners* corners) {
  const lanes y = s->top + p->row * TILE, x = s->left + p->column * TILE;
  STORE_VECTOR(group * s->group_step + p->image * s->image_step + p->channel * s->channel_step +
                   y * s->y_step + x * s->x_step,
               0, corners->index);
  STORE_VECTOR((p->image < s->images) & (p->channel < s->channels) ? y : s->height, 0, corners->y);
  STORE_VECTOR(x, 0, corners->x);
}

INLINE bool has_cell(const Shape* s, const Corners* c, int lane, int i, int j) {
  return ((uint)(c->y[lane] + i) < s->height) & ((uint)(c->x[lane] + j) < s->width);
}

INLINE lanes have_cell(const Shape* s, const Corners* c, int i, int j) {
  return (AS_UNSIGNED(LOAD_VECTOR(0, c->y) + i) < (uint)s->height) &
         (AS_UNSIGNED(LOAD_VECTOR(0, c->x) + j) < (uint)s->width);
}

INLINE int index_of(const Shape* s, const Corners* c, int lane, int i, int j) {
  return c->index[lane] + i * s->y_step + (NHWC ? j * s->x_step : j);
}

// Whether the lanes are channels of one square that lie side by side in the tensor too.
INLINE bool is_one_square(const Shape* s, const Places* p) {
  return NHWC && CHANNELS_LAST && p->channel.s0 + WIDTH <= s->channels;
}
