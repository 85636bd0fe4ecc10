// Small kernels that each show one property of a device and its driver.

// Local memory, a barrier, and integer and floating-point arithmetic. probes.cpp knows the answer.
kernel void answer(global uint* out) {
  local uint shared[GROUP_SIZE];
  const uint place = get_local_id(0);
  shared[place] = (uint)get_global_id(0) * 2654435761u;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = shared[GROUP_SIZE - 1 - place] / 7 + (uint)mad((float)place, 3.0f, 1.0f);
}

kernel void launch(global uint* out) { out[0] = 0; }

// Copies the first half of the buffer to the second.
kernel void bandwidth(global float4* data) {
  data[get_global_size(0) + get_global_id(0)] = data[get_global_id(0)];
}

// Reads four quads for each work-item, round and round in as many as the first word says.
kernel void cache(global uint4* data) {
  const uint last = data[0].x;
  uint4 sum = 0;
  for (uint i = 0; i < 4; ++i)
    sum += data[(((uint)get_group_id(0) * 4 + i) * GROUP_SIZE + (uint)get_local_id(0)) & last];
  if (sum.w == 1) data[1] = sum;  // never, but the compiler cannot know
}

// zink works fma() out in software, and clspv makes two instructions of mad().
#ifdef VULKAN
#define mad(a, b, c) ((a) * (b) + (c))
#endif

// Eight chains that do not depend on each other.
kernel void arithmetic(global float* out) {
  VECTOR chains[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) chains[i] = out[get_global_id(0)] + LANES + (float)i;
  for (int step = 0; step < STEPS / 8; ++step) {
#pragma unroll
    for (int i = 0; i < 64; ++i) chains[i % 8] = mad(chains[i % 8], (VECTOR)0.5f, (VECTOR)0.25f);
  }
#pragma unroll
  for (int i = 1; i < 8; ++i) chains[0] += chains[i];
  out[get_global_id(0)] = SUM_OF_LANES(chains[0]);
}

kernel void word_stores(global uint* out) { out[get_global_id(0)] = get_global_id(0); }

kernel void byte_stores(global uchar* out) { out[get_global_id(0)] = get_global_id(0); }
