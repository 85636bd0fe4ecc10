// Prepares a constant operand for kernels that read it as it was given.
kernel void copy(global const in_t* restrict from, long offset, global in_t* restrict to,
                 int elements) {
  if (get_global_id(0) < elements) to[get_global_id(0)] = from[offset + get_global_id(0)];
}
