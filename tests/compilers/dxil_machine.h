// What a kernel's DXIL offers once it is linked with dxil_machine.c.
#pragma once

#include <stddef.h>

struct DxilArgument {
  void* data;
  size_t bytes;
  int is_buffer;
};

// The type of the function `dispatch`. It aborts if the kernel leaves its buffers.
typedef void DxilDispatch(unsigned groups, unsigned group_size,
                          const struct DxilArgument* arguments, size_t count);
