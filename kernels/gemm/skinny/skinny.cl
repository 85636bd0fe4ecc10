// GEMM as dot products, for a C with few rows or few columns. A team of work-items owns ROWS rows
// of one quad of C. Its members take turns along K, so that together they stream whole rows, and
// then add up their sums in a fixed order.
//
// Parameters  LANES  work-items in a team. A team of one suits CPUs, and keeps its sums in vectors
//             TEAMS  teams in a work-group, side by side    ROWS  rows of C for each
//             RUN    elements in one load    STEPS  turns of the loop that are unrolled
//             RUNS_ALIGNED  every run of a K-major operand starts at a multiple of RUN

typedef JOIN(IN, RUN) stored_run;
typedef JOIN(SUM, RUN) run;

#if RUN == 4
#define QUAD_OF(whole, i) (whole)
#elif RUN == 8
#define QUAD_OF(whole, i) ((i) == 0 ? (whole).lo : (whole).hi)
#else
#define QUAD_OF(whole, i) \
  ((i) == 0 ? (whole).lo.lo : (i) == 1 ? (whole).lo.hi : (i) == 2 ? (whole).hi.lo : (whole).hi.hi)
#endif

INLINE stored_run load_stored_run(Operand from, int row, int k) {
  const int index = index_in(from, nearest_row(from, row), k);
  if (from.k_major && RUNS_ALIGNED) return READ(stored_run, ADDRESS(const stored_run, from, index));
  global const in_t* first = ADDRESS(const in_t, from, index);
  if (from.k_major) return JOIN(vload, RUN)(0, first);
  in_t elements[RUN];
  UNROLL
  for (int i = 0; i < RUN; ++i) elements[i] = first[index_in(from, 0, i)];
  return JOIN(vload, RUN)(0, elements);
}

#if WEIGHTS
typedef run factors;

INLINE run load_weights(Operand from, int row, int k) {
#if BLOCK_VALUES > 1
  return weight_run(from, row, k);
#else
  if (from.k_major && RUNS_ALIGNED) {
    const JOIN(ushort, RUN) stored =
        *(global const JOIN(ushort, RUN)*)(from.codes + index_in(from, row, k));
    return WIDEN_WEIGHTS(RUN, stored);
  }
  float elements[RUN];
  UNROLL
  for (int i = 0; i < RUN; ++i) elements[i] = weight_at(from, row, k + i);
  return JOIN(vload, RUN)(0, elements);
#endif
}

INLINE run load_run(Operand from, int row, int k) {
  if (from.coded) return load_weights(from, nearest_row(from, row), k);
  const stored_run stored = load_stored_run(from, row, k);
  return WIDEN(RUN, stored);
}

#define WIDEN_RUN(factors) (factors)
#define ADD_DOT add_products
#else
typedef stored_run factors;

#define load_run load_stored_run
#define WIDEN_RUN(factors) WIDEN(RUN, factors)
#define ADD_DOT add_dot
#endif

#if LANES == 1 && !DOT
typedef run running_sum;

INLINE running_sum add_run(factors a, factors b, running_sum sum) {
  return WIDEN_RUN(a) * WIDEN_RUN(b) + sum;
}

INLINE sum_t total_of(running_sum sum) {
  sum4 quad = 0;
  UNROLL
  for (int i = 0; i < RUN / 4; ++i) quad += QUAD_OF(sum, i);
  return (quad.x + quad.y) + (quad.z + quad.w);
}
#else
typedef sum_t running_sum;

INLINE running_sum add_run(factors a, factors b, running_sum sum) {
  UNROLL
  for (int i = 0; i < RUN / 4; ++i) sum = ADD_DOT(QUAD_OF(a, i), QUAD_OF(b, i), sum);
  return sum;
}

INLINE sum_t total_of(running_sum sum) { return sum; }
#endif

// One lane's share of the dot products.
INLINE void sum_share(Tile tile, int column, int lane, sum4 totals[ROWS]) {
  running_sum sums[ROWS][4];
  UNROLL
  for (int i = 0; i < ROWS * 4; ++i) sums[i / 4][i % 4] = 0;

  const int runs = tile.depth / RUN;
  UNROLL_BY(STEPS)
  for (int turn = lane; turn < runs; turn += LANES) {
    factors b[4];
    UNROLL
    for (int j = 0; j < 4; ++j) b[j] = load_run(tile.b, column + j, turn * RUN);
    UNROLL
    for (int i = 0; i < ROWS; ++i) {
      const factors a = load_run(tile.a, tile.row + i, turn * RUN);
      UNROLL
      for (int j = 0; j < 4; ++j) sums[i][j] = add_run(a, b[j], sums[i][j]);
    }
  }

  UNROLL
  for (int i = 0; i < ROWS; ++i) {
    totals[i] = (sum4)(total_of(sums[i][0]), total_of(sums[i][1]), total_of(sums[i][2]),
                       total_of(sums[i][3]));
  }
  for (int extra = lane; extra < tile.depth % RUN; extra += LANES) {
    const sum4 b = widen4(load_across_rows(tile.b, column, runs * RUN + extra));
    UNROLL
    for (int i = 0; i < ROWS; ++i)
      totals[i] += load_element(tile.a, tile.row + i, runs * RUN + extra) * b;
  }
}

// Leaves the team's totals with lane 0. `mine` is this lane's place in [ROWS][work-items].
INLINE void add_up_lanes(int lane, local sum4* mine, sum4 totals[ROWS]) {
  UNROLL
  for (int active = LANES; active > 1; active /= 4) {
    const int remaining = max(active / 4, 1);
    if (lane >= remaining && lane < active) {
      UNROLL
      for (int i = 0; i < ROWS; ++i) mine[i * LANES * TEAMS] = totals[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < remaining) {
      for (int other = remaining; other < active; other += remaining) {
        UNROLL
        for (int i = 0; i < ROWS; ++i) totals[i] += mine[i * LANES * TEAMS + other];
      }
    }
  }
}

kernel __attribute__((reqd_work_group_size(LANES * TEAMS, 1, 1))) void skinny(
    PRODUCT_PARAMETERS JOINING_PARAMETERS) {
  local sum4 exchange[ROWS * LANES * TEAMS];
  DECLARE_MEETING;
  const Product product = PRODUCT_FROM_PARAMETERS;
  const Tile tile = part_at(product, get_group_id(0), ROWS, TEAMS * 4);
  const uint item = get_local_id(0);
  const int lane = item % LANES, column = tile.column + item / LANES * 4;

  sum4 totals[ROWS];
  sum_share(tile, column, lane, totals);
  add_up_lanes(lane, exchange + item, totals);
  if (!join_parts(meeting, product, get_group_id(0), lane == 0 ? item / LANES : -1, TEAMS, totals,
                  ROWS))
    return;
  if (lane > 0) return;
  UNROLL
  for (int i = 0; i < ROWS; ++i) store_quad(tile.c, tile.row + i, column, totals[i], false);
}
