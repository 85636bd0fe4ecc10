// What a kernel's DXIL offers once it is linked with dxil_machine.c.
#pragma once

#include <stddef.h>

struct DxilArgument {
  void* data;
  size_t bytes;
  int is_buffer;
};

// It ends the process if the kernel leaves its buffers.
void dispatch(unsigned groups, unsigned group_size, const struct DxilArgument* arguments,
              size_t count);
