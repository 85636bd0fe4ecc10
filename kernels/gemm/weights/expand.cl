// Decodes quantised weights into scratch memory, for a matrix unit that multiplies many rows by
// them. A work-item writes 16 bytes in each of ROWS rows.

kernel void expand(global const ushort* restrict codes, long offset, int ld, int stride,
                   global uint4* restrict scratch, long to, int rows, int k, int items) {
  const uint item = get_global_id(0), chunks = (uint)k / 8, strips = ceil_div(rows, ROWS);
  if (item >= items) return;
  const uint chunk = item % chunks, matrix = item / chunks / strips,
             first = item / chunks % strips * ROWS;
  const Operand from = {0, 0, rows, ld, stride,
                        1, 1, 0,    1,  CODES_AT(codes, offset) + matrix * stride};
  uint4 decoded[ROWS];
  UNROLL
  for (int i = 0; i < ROWS; ++i) {
    const int row = min(first + i, (uint)rows - 1);
    decoded[i] = (uint4)(as_uint2(narrow(weight_quad(from, row, 8 * chunk))),
                         as_uint2(narrow(weight_quad(from, row, 8 * chunk + 4))));
  }
  UNROLL
  for (int i = 0; i < ROWS; ++i) {
    if (first + i < rows)
      scratch[to / 8 + (matrix * rows + first + i) * chunks + chunk] = decoded[i];
  }
}
