// Prepares a constant B for a CPU, which then reads whole vectors of it in the order of memory. A
// work-item writes one step of one panel.
//
// Layout  [panel of PANEL rows][k][PANEL], with zeros past the last row

kernel void cut_into_panels(global const in_t* restrict from, long offset, int row_step, int k_step,
                            int stride, global in_t* restrict to, int rows, int k, int items) {
  const uint item = get_global_id(0), panels = ceil_div(rows, PANEL);
  if (item >= items) return;
  const int first = item / k % panels * PANEL;
  from += offset + item / k / panels * stride + item % k * k_step;
  for (int i = 0; i < PANEL; ++i)
    to[item * PANEL + i] = first + i < rows ? from[(first + i) * row_step] : 0;
}
