// The transforms of squares.cl for CPU drivers. A work-item takes WIDTH squares at a time, one in
// each lane of its vectors.
//
// Parameters  NHWC   the tensor's channels lie side by side; or else the cells of a row do
// Arguments   pitch  from one group's plane to the next, which leaves room for a whole last vector
//             share  how many squares a work-item takes in all

#define CELLS (SIDE * SIDE)

// In NCHW a row of a square moves as one short vector, and is shuffled into its lane or out of it.
#if SIDE <= 2
#define RUN 2
#elif SIDE <= 4
#define RUN 4
#else
#define RUN 8
#endif

INLINE void gather_cells(global const in_t* tensor, const Shape* s, const Places* places,
                         const Corners* c, vector cells[CELLS]) {
  if (is_one_square(s, places)) {
    UNROLL
    for (int cell = 0; cell < CELLS; ++cell) {
      const int i = cell / SIDE, j = cell % SIDE;
      cells[cell] = has_cell(s, c, 0, i, j) ? load_vector(tensor + index_of(s, c, 0, i, j)) : 0;
    }
    return;
  }
  in_t staged[CELLS][WIDTH];
  UNROLL
  for (int cell = 0; cell < CELLS; ++cell) STORE_VECTOR((JOIN(IN, WIDTH))0, 0, staged[cell]);
  UNROLL_BY(1)
  for (int lane = 0; lane < WIDTH; ++lane) {
    for (int i = max(-c->y[lane], 0); i < min(s->height - c->y[lane], SIDE); ++i) {
      for (int j = max(-c->x[lane], 0); j < min(s->width - c->x[lane], SIDE); ++j)
        staged[i * SIDE + j][lane] = tensor[index_of(s, c, lane, i, j)];
    }
  }
  UNROLL
  for (int cell = 0; cell < CELLS; ++cell) {
    const JOIN(IN, WIDTH) stored = LOAD_VECTOR(0, staged[cell]);
    cells[cell] = WIDEN(WIDTH, stored);
  }
}

#define EACH_TURN(item)                                                                     \
  const Shape shape = SHAPE_FROM_PARAMETERS;                                                \
  const int shares = ceil_div(channels * squares, share), group = get_group_id(0) / shares; \
  const int first = get_group_id(0) % shares * share;                                       \
  const int end = first + min(share, channels * squares - first);                           \
  points += points_offset + group * pitch;                                                  \
  Places places, turn;                                                                      \
  find_places(&shape, first, 1, &places);                                                   \
  find_places(&shape, WIDTH, 0, &turn);                                                     \
  for (int item = first; item < end; item += WIDTH, advance(&shape, &places, &turn))

#if !BACK
// Whether every row can be loaded whole, padding and all, without leaving the tensor.
INLINE bool has_whole_runs(const Shape* s, const Corners* c) {
  const long elements = (long)s->groups * s->images * s->channels * s->height * s->width;
  uint furthest = 0;
  for (int lane = 0; lane < WIDTH; ++lane) furthest = max(furthest, (uint)c->index[lane]);
  return furthest + (SIDE - 1L) * s->y_step + RUN <= elements;
}

INLINE void gather_runs(global const in_t* tensor, const Shape* s, const Corners* c,
                        vector cells[CELLS]) {
  UNROLL_BY(1)
  for (int i = 0; i < SIDE; ++i) {
    in_t runs[WIDTH * RUN];
    UNROLL
    for (int lane = 0; lane < WIDTH; ++lane)
      JOIN(vstore, RUN)(JOIN(vload, RUN)(0, tensor + i * s->y_step + (uint)c->index[lane]), lane,
                        runs);
    vector row[RUN];
    UNROLL
    for (int j = 0; j < RUN; ++j) {
      const JOIN(IN, WIDTH) stored = LOAD_VECTOR(j, runs);
      row[j] = WIDEN(WIDTH, stored);
    }
    deal(row, RUN, RUN);
    UNROLL
    for (int j = 0; j < SIDE; ++j) cells[i * SIDE + j] = have_cell(s, c, i, j) ? row[j] : 0;
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void transform(
    global const in_t* restrict tensor, long offset, global float* restrict points,
    long points_offset, SQUARES_PARAMETERS, int pitch, int share) {
  EACH_TURN(item) {
    Corners corners;
    find_corners(&shape, group, &places, &corners);
    vector given[CELLS], transformed[POINTS * POINTS];
    if (!NHWC && has_whole_runs(&shape, &corners)) {
      gather_runs(tensor + offset, &shape, &corners, given);
    } else {
      gather_cells(tensor + offset, &shape, &places, &corners, given);
    }
    sandwich(given, transformed);
    UNROLL
    for (int point = 0; point < POINTS * POINTS; ++point)
      STORE_VECTOR(transformed[point], 0, points + point * groups * pitch + item);
  }
}
#else
// Where a cell waits to be stored: with NHWC [i][j][lane], and else [i][lane][j].
#define STAGED(lane, i, j) \
  staged[(i) * RUN * WIDTH + (NHWC ? (j) * WIDTH + (lane) : (lane) * RUN + (j))]

INLINE void scatter(global out_t* tensor, const Shape* s, const Places* places, const Corners* c,
                    const out_t staged[SIDE * RUN * WIDTH]) {
  if (is_one_square(s, places)) {
    for (int cell = 0; cell < CELLS; ++cell) {
      const int i = cell / SIDE, j = cell % SIDE;
      if (has_cell(s, c, 0, i, j))
        STORE_VECTOR(LOAD_VECTOR(0, &STAGED(0, i, j)), 0, tensor + index_of(s, c, 0, i, j));
    }
    return;
  }
  UNROLL_BY(1)
  for (int lane = 0; lane < WIDTH; ++lane) {
    const int rows = s->height - c->y[lane], columns = s->width - c->x[lane];
    UNROLL
    for (int i = 0; i < SIDE; ++i) {
      if (i >= rows) break;
      global out_t* to = tensor + index_of(s, c, lane, i, 0);
      if (!NHWC && SIDE == RUN && columns >= RUN) {
        JOIN(vstore, RUN)(JOIN(vload, RUN)(0, &STAGED(lane, i, 0)), 0, to);
        continue;
      }
      UNROLL
      for (int j = 0; j < SIDE; ++j) {
        if (j < columns) to[NHWC ? j * s->x_step : j] = STAGED(lane, i, j);
      }
    }
  }
}

INLINE vector biases_at(global const bias_t* bias, const Shape* s, const Places* places) {
  int channel[WIDTH];
  float some[WIDTH];
  STORE_VECTOR(places->channel, 0, channel);
  for (int lane = 0; lane < WIDTH; ++lane)
    some[lane] = widen(bias[min(channel[lane], s->channels - 1)]);
  return LOAD_VECTOR(0, some);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void transform(
    global out_t* restrict tensor, long offset, global const float* restrict points,
    long points_offset, SQUARES_PARAMETERS, int pitch, int share, SCALAR_PARAMETERS,
    global const bias_t* restrict bias, long bias_offset) {
  EACH_TURN(item) {
    Corners corners;
    find_corners(&shape, group, &places, &corners);
    vector transformed[POINTS * POINTS], sums[CELLS], old[CELLS];
    UNROLL
    for (int point = 0; point < POINTS * POINTS; ++point)
      transformed[point] = LOAD_VECTOR(0, points + point * groups * pitch + item);
    sandwich(transformed, sums);
    if (beta != 0) gather_cells(tensor + offset, &shape, &places, &corners, old);
    const vector added =
        BIAS ? biases_at(bias + bias_offset + group * channels, &shape, &places) : 0;
    out_t staged[SIDE * RUN * WIDTH];
    UNROLL_BY(1)
    for (int i = 0; i < SIDE; ++i) {
      vector row[RUN] = {0};
      UNROLL
      for (int j = 0; j < SIDE; ++j) {
        row[j] = alpha * sums[i * SIDE + j] + added;
        if (beta != 0) row[j] += beta * old[i * SIDE + j];
      }
      if (!NHWC) deal(row, RUN, WIDTH);
      for (int j = 0; j < RUN; ++j)
        STORE_VECTOR(narrow_vector(activate_vector(row[j], SLOPE)), i * RUN + j, staged);
    }
    scatter(tensor + offset, &shape, &places, &corners, staged);
  }
}
#endif
