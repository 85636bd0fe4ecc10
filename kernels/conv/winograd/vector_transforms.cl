// The transforms of squares.cl for CPU drivers. A work-item takes WIDTH squares at a time, which
// lie side by side on the transformed side, one in each lane of its vectors.
//
// Parameters  TURNS  how many times it does so
// Arguments   pitch  from one point's plane to the next, which leaves room for a whole last vector

#define CELLS (SIDE * SIDE)

typedef struct {
  int images, channels, height, width, image_step, channel_step, y_step, x_step;
  int origin, top, left, down, across, squares;
} Shape;

typedef struct {
  int channel, square, image, row, column;
} Place;

INLINE Place place_of(const Shape* s, uint item) {
  const uint square = CHANNELS_LAST ? item / s->channels : item % s->squares;
  const Place place = {CHANNELS_LAST ? item % s->channels : item / s->squares, square,
                       square / s->across / s->down, square / s->across % s->down,
                       square % s->across};
  return place;
}

// The next lane's, with no division.
INLINE Place after(const Shape* s, Place p) {
  if (CHANNELS_LAST && ++p.channel < s->channels) return p;
  if (CHANNELS_LAST) p.channel = 0;
  if (++p.column == s->across) p.column = 0, ++p.row;
  if (p.row == s->down) p.row = 0, ++p.image;
  const Place next_channel = {p.channel + 1, 0, 0, 0, 0};
  return ++p.square == s->squares && !CHANNELS_LAST ? next_channel : p;
}

// The part of a square that lies inside the tensor: rows and columns from the first to the end.
typedef struct {
  int corner, first_row, end_row, first_column, end_column;
} Square;

INLINE Square square_at(const Shape* s, Place p) {
  const int y = s->top + p.row * TILE, x = s->left + p.column * TILE;
  const Square square = {s->origin + p.image * s->image_step + p.channel * s->channel_step +
                             y * s->y_step + x * s->x_step,
                         -y, p.image < s->images ? s->height - y : 0, -x, s->width - x};
  return square;
}

INLINE bool has_cell(Square q, int cell) {
  const int i = cell / SIDE, j = cell % SIDE;
  return (i >= q.first_row) & (i < q.end_row) & (j >= q.first_column) & (j < q.end_column);
}

INLINE bool is_whole(Square q) { return has_cell(q, 0) & has_cell(q, CELLS - 1); }

INLINE int index_of(const Shape* s, Square q, int cell) {
  return q.corner + cell / SIDE * s->y_step + cell % SIDE * s->x_step;
}

// Whether the lanes are channels of one square that lie side by side in the tensor too.
INLINE bool is_one_square(const Shape* s, Place first) {
  return CHANNELS_LAST && s->channel_step == 1 && first.channel + WIDTH <= s->channels;
}

INLINE void gather(global const in_t* tensor, const Shape* s, Place place, int lanes,
                   vector cells[CELLS]) {
  if (is_one_square(s, place)) {
    const Square square = square_at(s, place);
    UNROLL
    for (int cell = 0; cell < CELLS; ++cell)
      cells[cell] = has_cell(square, cell) ? load_vector(tensor + index_of(s, square, cell)) : 0;
    return;
  }
  in_t staged[CELLS][WIDTH];
  UNROLL
  for (int cell = 0; cell < CELLS; ++cell) STORE_VECTOR((JOIN(IN, WIDTH))0, 0, staged[cell]);
  UNROLL_BY(1)
  for (int lane = 0; lane < lanes; ++lane, place = after(s, place)) {
    const Square square = square_at(s, place);
    if (is_whole(square)) {
      UNROLL
      for (int cell = 0; cell < CELLS; ++cell)
        staged[cell][lane] = tensor[index_of(s, square, cell)];
      continue;
    }
    for (int i = max(square.first_row, 0); i < min(square.end_row, SIDE); ++i) {
      for (int j = max(square.first_column, 0); j < min(square.end_column, SIDE); ++j)
        staged[i * SIDE + j][lane] = tensor[square.corner + i * s->y_step + j * s->x_step];
    }
  }
  UNROLL
  for (int cell = 0; cell < CELLS; ++cell) {
    const JOIN(IN, WIDTH) stored = LOAD_VECTOR(0, staged[cell]);
    cells[cell] = WIDEN(WIDTH, stored);
  }
}

#define SHAPE_FROM_PARAMETERS                                         \
  {images, channels, height, width, image_step, channel_step, y_step, \
   x_step, origin,   top,    left,  down,       across,       squares}

#define EACH_TURN(item)                                      \
  for (int item = get_group_id(0) * TURNS * WIDTH, turn = 0; \
       turn < TURNS && item < channels * squares; ++turn, item += WIDTH)

#if !BACK
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void transform(
    global const in_t* restrict tensor, long offset, global float* restrict points,
    long points_offset, SQUARES_PARAMETERS, int pitch) {
  const Shape shape = SHAPE_FROM_PARAMETERS;
  EACH_TURN(item) {
    vector given[CELLS], transformed[POINTS * POINTS];
    gather(tensor + offset, &shape, place_of(&shape, item), min(WIDTH, channels * squares - item),
           given);
    sandwich(given, transformed);
    UNROLL
    for (int point = 0; point < POINTS * POINTS; ++point)
      STORE_VECTOR(transformed[point], 0, points + points_offset + point * pitch + item);
  }
}
#else
INLINE void scatter(global out_t* tensor, const Shape* s, Place place, int lanes,
                    const out_t staged[CELLS][WIDTH]) {
  if (is_one_square(s, place)) {
    const Square square = square_at(s, place);
    for (int cell = 0; cell < CELLS; ++cell) {
      if (has_cell(square, cell))
        STORE_VECTOR(LOAD_VECTOR(0, staged[cell]), 0, tensor + index_of(s, square, cell));
    }
    return;
  }
  UNROLL_BY(1)
  for (int lane = 0; lane < lanes; ++lane, place = after(s, place)) {
    const Square square = square_at(s, place);
    if (is_whole(square)) {
      UNROLL
      for (int cell = 0; cell < CELLS; ++cell)
        tensor[index_of(s, square, cell)] = staged[cell][lane];
      continue;
    }
    for (int i = 0; i < min(square.end_row, SIDE); ++i) {
      for (int j = 0; j < min(square.end_column, SIDE); ++j)
        tensor[square.corner + i * s->y_step + j * s->x_step] = staged[i * SIDE + j][lane];
    }
  }
}

INLINE vector biases_from(global const bias_t* bias, const Shape* s, Place place, int lanes) {
  float some[WIDTH] = {0};
  for (int lane = 0; lane < lanes; ++lane, place = after(s, place))
    some[lane] = widen(bias[place.channel]);
  return LOAD_VECTOR(0, some);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void transform(
    global out_t* restrict tensor, long offset, global const float* restrict points,
    long points_offset, SQUARES_PARAMETERS, int pitch, scalar_t alpha, scalar_t beta,
    global const bias_t* restrict bias, long bias_offset) {
  const Shape shape = SHAPE_FROM_PARAMETERS;
  EACH_TURN(item) {
    const Place place = place_of(&shape, item);
    const int lanes = min(WIDTH, channels * squares - item);
    vector transformed[POINTS * POINTS], sums[CELLS], old[CELLS];
    UNROLL
    for (int point = 0; point < POINTS * POINTS; ++point)
      transformed[point] = LOAD_VECTOR(0, points + points_offset + point * pitch + item);
    sandwich(transformed, sums);
    if (beta != 0) gather(tensor + offset, &shape, place, lanes, old);
    const vector added = BIAS ? biases_from(bias + bias_offset, &shape, place, lanes) : 0;
    out_t staged[CELLS][WIDTH];
    UNROLL_BY(1)
    for (int cell = 0; cell < CELLS; ++cell) {
      vector values = alpha * sums[cell] + added;
      if (beta != 0) values += beta * old[cell];
      STORE_VECTOR(narrow_vector(activate_vector(values)), 0, staged[cell]);
    }
    scatter(tensor + offset, &shape, place, lanes, staged);
  }
}
#endif
