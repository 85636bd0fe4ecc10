// Convolution in NHWC whose groups have too few channels to fill a product's tile. A work-item owns
// a quad of the channels that are written. A work-group has TEAMS such quads side by side, and the
// members of a team share out the pixels, in blocks of COLUMNS along a row.
//
// Parameters  R, S     the filter's height and width
//             DEPTH    the channels of a group that are read: a multiple of 4, or 1 if depthwise
//             BREADTH  those that are written. For backward-filter, these are the outputs
//             ROUNDS   blocks for each member, over which the filter's loading is spread
//             COLUMNS, TEAMS, GROUP_SIZE, PARTIAL

#define MEMBERS (GROUP_SIZE / TEAMS)
#define MIXED (DEPTH == 1 ? 1 : 4)  // taps that one quad read meets for one quad written

// Of those that a quad of written channels reads.
INLINE int first_read(int channel) { return DEPTH == 1 ? channel : channel / BREADTH * DEPTH; }

INLINE sum4 factor(sum4 seen, int i) { return DEPTH == 1 ? seen : (sum4)ELEMENT(seen, i); }

// The image (x), row (y) and first column (z).
INLINE int3 block_at(Shape s, uint block) {
  const int4 at = place_of(shape(1, s.height, ceil_div(s.width, COLUMNS)), block);
  return (int3)(at.s0, at.s2, at.s3 * COLUMNS);
}

INLINE uint blocks_in(Layer l, Shape s) { return l.n * s.height * ceil_div(s.width, COLUMNS); }

// `row` is the index of a quad of the pixel in column `left`, which may itself be padding.
INLINE sum4 load_column(global const in_t* tensor, Shape s, int row, int left, int x) {
  return (uint)(left + x) < (uint)s.width ? load(tensor + (row + x * s.channels)) : (sum4)0;
}

#if PASS != BACKWARD_FILTER
// The weight that carries a group's `read`th channel into one that is written.
INLINE in_t weight(global const in_t* filter, int written, int tap, int read) {
  if (PASS == FORWARD) return filter[(written * R * S + tap) * DEPTH + read];
  return filter[((first_read(written) + read) * R * S + tap) * BREADTH + written % BREADTH];
}

// As [read][tap][team].
INLINE void load_taps(global const in_t* filter, int first, int channels, local sum4* taps) {
  for (uint i = get_local_id(0); i < TEAMS * R * S * DEPTH; i += GROUP_SIZE) {
    const int read = i % DEPTH, tap = i / DEPTH % (R * S), team = i / (DEPTH * R * S);
    const int channel = min(first + team * 4, channels - 4);
    taps[INDEX((read * R * S + tap) * TEAMS + team)] = widen4(
        (in4)(weight(filter, channel, tap, read), weight(filter, channel + 1, tap, read),
              weight(filter, channel + 2, tap, read), weight(filter, channel + 3, tap, read)));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Adds one row of the filter, for one quad of the channels that are read.
INLINE void add_row(Layer l, global const in_t* from, int3 at, int r, int channel,
                    local const sum4* taps, sum4 sums[COLUMNS]) {
  const Shape s = PASS == FORWARD ? image_shape(l) : result_shape(l);
  const int reach = r * l.y.dilation - l.y.pad;
  const int y = PASS == FORWARD ? at.y * l.y.stride + reach : (at.y - reach) / l.y.stride;
  if ((uint)y >= (uint)s.height || (PASS != FORWARD && y * l.y.stride != at.y - reach)) return;
  const int left = PASS == FORWARD ? at.z * l.x.stride : (uint)at.z / l.x.stride;
  const int row = index_of(s, at.x, channel, y, left);
  UNROLL
  for (int x = 0; x < S * MIXED; ++x) {
    const sum4 tap = taps[(x % MIXED * R * S + x / MIXED) * TEAMS];
    const int shift = x / MIXED * l.x.dilation - l.x.pad;
    UNROLL
    for (int j = 0; j < COLUMNS; ++j) {
      if (PASS != FORWARD && (j - shift) % l.x.stride != 0) continue;
      const int column = PASS == FORWARD ? j * l.x.stride + shift : (j - shift) / l.x.stride;
      sums[j] =
          MULTIPLY_ADD(factor(load_column(from, s, row, left, column), x % MIXED), tap, sums[j]);
    }
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void grouped(LAYER_PARAMETERS) {
  local sum4 taps[DEPTH * R * S * TEAMS];
  const Layer l = LAYER;
  const Shape written = PASS == FORWARD ? result_shape(l) : image_shape(l);
  const uint across = ceil_div(written.channels, 4 * TEAMS), item = get_local_id(0);
  const uint group = get_group_id(0), team = item % TEAMS;
  const int first = group % across * 4 * TEAMS, channel = first + team * 4;
  load_taps(b + b_offset, first, written.channels, taps);
  if (channel >= written.channels) return;
  a += a_offset;
  SEAL("l", a);

  const sum4 added = BIAS ? load(bias + bias_offset + channel) : (sum4)0;
  const uint end = min((group / across + 1) * ROUNDS * MEMBERS, blocks_in(l, written));
  for (uint block = group / across * ROUNDS * MEMBERS + item / TEAMS; block < end;
       block += MEMBERS) {
    const int3 at = block_at(written, block);
    sum4 sums[COLUMNS];
    UNROLL
    for (int j = 0; j < COLUMNS; ++j) sums[j] = 0;
    UNROLL_BY(1)
    for (int read = 0; read < DEPTH; read += 4) {
      UNROLL_BY(ROWS_AT_ONCE)
      for (int r = 0; r < R; ++r) {
        add_row(l, a, at, r, first_read(channel) + read,
                taps + INDEX((read * R + r) * S * TEAMS + team), sums);
      }
    }
    global out_t* const to = c + c_offset + index_of(written, at.x, channel, at.y, at.z);
    UNROLL
    for (int j = 0; j < COLUMNS; ++j) {
      if (at.z + j < written.width)
        store(to + j * written.channels, sums[j], alpha, beta, SLOPE, added);
    }
  }
}
#else
#define SUMS (S * MIXED)
#define READ_QUADS ((DEPTH + 3) / 4)

// Past the edge of the result, the image must add nothing, even if it is infinite.
INLINE void add_block(Layer l, global const in_t* result, global const in_t* image, int3 at, int r,
                      int output, int input, sum4 sums[SUMS]) {
  const int y = at.y * l.y.stride + r * l.y.dilation - l.y.pad, left = at.z * l.x.stride;
  if ((uint)y >= (uint)l.y.image) return;
  const int gradients = index_of(result_shape(l), at.x, output, at.y, at.z);
  const int row = index_of(image_shape(l), at.x, input, y, left);
  UNROLL
  for (int j = 0; j < COLUMNS; ++j) {
    const sum4 gradient = load_column(result, result_shape(l), gradients, at.z, j);
    const bool exists = j == 0 || l.x.result % COLUMNS == 0 || at.z + j < l.x.result;
    UNROLL
    for (int x = 0; x < SUMS; ++x) {
      const int column = j * l.x.stride + x / MIXED * l.x.dilation - l.x.pad;
      const sum4 seen = factor(load_column(image, image_shape(l), row, left, column), x % MIXED);
      if (exists) sums[x] = MULTIPLY_ADD(gradient, seen, sums[x]);
    }
  }
}

// A work-group sums one row of the filter, for one quad of a group's inputs.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void grouped(LAYER_PARAMETERS,
                                                                            global sum_t* parts,
                                                                            int splits) {
  local sum4 shares[SUMS * GROUP_SIZE];
  const Layer l = LAYER;
  const uint item = get_local_id(0), member = item / TEAMS, across = ceil_div(l.k, 4 * TEAMS);
  const uint group = get_group_id(0), r = group % R, read = group / R % READ_QUADS * 4;
  const uint rest = group / (R * READ_QUADS), split = rest / across;
  const int output = (rest % across * TEAMS + item % TEAMS) * 4;
  const uint count = output < l.k ? blocks_in(l, result_shape(l)) : 0;
  a += a_offset;
  b += b_offset;
  SEAL("l", a);
  SEAL("l", b);

  sum4 sums[SUMS];
  UNROLL
  for (int x = 0; x < SUMS; ++x) sums[x] = 0;
  for (uint block = split * MEMBERS + member; block < count; block += splits * MEMBERS)
    add_block(l, a, b, block_at(result_shape(l), block), r, output, first_read(output) + read,
              sums);

  UNROLL
  for (int x = 0; x < SUMS; ++x) shares[x * GROUP_SIZE + item] = sums[x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int x = member; x < SUMS && output < l.k; x += MEMBERS) {
    sum4 total = 0;
    for (int other = 0; other < MEMBERS; ++other)
      total += shares[INDEX(x * GROUP_SIZE + other * TEAMS + item % TEAMS)];
    UNROLL
    for (int i = 0; i < 4; ++i) {
      const int index = (((output + i) * R + r) * S + x / MIXED) * DEPTH + read + x % MIXED;
      if (PARTIAL) {
        parts[split * l.k * R * S * DEPTH + index] = ELEMENT(total, i);
      } else {
        store_element(c + c_offset + index, ELEMENT(total, i), alpha, beta, 0, 0);
      }
    }
  }
}
#endif
