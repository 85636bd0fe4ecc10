// The simplest GEMM: a work-item computes one quad of C straight from global memory.
//
// It alone serves calls with alpha = 0, for which A and B must not be read.

kernel void plain(PRODUCT_PARAMETERS) {
  const Product product = PRODUCT_FROM_PARAMETERS;
  if (get_global_id(0) >= tile_count(product, 1, 4)) return;
  const Tile tile = tile_at(product, get_global_id(0), 1, 4);

  sum4 sums = 0;
  for (int step = 0; step < (alpha == 0 ? 0 : tile.depth); ++step) {
    const sum4 a = load_element(tile.a, tile.row, step);
    sums = MULTIPLY_ADD(a, widen4(load_across_rows(tile.b, tile.column, step)), sums);
  }
  store_quad(tile.c, tile.row, tile.column, sums, false);
}
