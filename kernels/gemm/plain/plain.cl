// The simplest GEMM: a work-item computes one quad of C straight from global memory.
//
// It alone serves calls with alpha = 0, for which A and B must not be read.

kernel void plain(PRODUCT_PARAMETERS) {
  const Product product = PRODUCT_FROM_PARAMETERS;
  if (get_global_id(0) >= tile_count(product, 1, 4)) return;
  const Tile tile = tile_at(product, get_global_id(0), 1, 4);

  sum4 sums = 0;
  for (int step = 0; step < (alpha == 0 ? 0 : tile.depth); ++step) {
    const sum4 a = widen(read_stored(WITH_IMAGE(tile.a, a_image), tile.row, step));
    const sum4 b = widen4(read_across_rows(WITH_IMAGE(tile.b, b_image), tile.column, step));
    sums = MULTIPLY_ADD(a, b, sums);
  }
  store_quad(tile.c, tile.row, tile.column, sums, false);
}
