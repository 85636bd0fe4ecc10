// Runs a kernel's DXIL on the CPU. This supplies its dx.op functions, which values.py renames to
// op.NAME.TYPE. Each work-item is a coroutine, which gives way to the next at a barrier.
#include "dxil_machine.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

typedef uint16_t i16;
typedef uint32_t i32;
typedef _Float16 f16;
typedef float f32;
typedef struct DxilArgument Memory;

// values.py writes these.
void kernel(void);
extern const struct {
  i32 offset, buffer;
} places[];
extern const i32 argument_count;

enum { most_items = 1024, most_buffers = 32, stack_bytes = 1 << 20 };
static Memory buffers[most_buffers], constants[2];
static ucontext_t scheduler, items[most_items];
static i32 group, item, items_per_group, finished;

_Noreturn static void stop(const char* why, size_t number) {
  fprintf(stderr, "work-item %u of group %u: %s %zu\n", item, group, why, number);
  exit(1);
}

// Direct3D would ignore an address's low bits, and an access that is out of range.
static void* reach(const Memory* memory, i32 at, size_t element_bytes) {
  if (at % element_bytes != 0) stop("an access is misaligned at byte", at);
  if (at + element_bytes > memory->bytes) stop("an access leaves its buffer at byte", at);
  return (char*)memory->data + at;
}

// Integers come as an i32 whatever their type, with no promise about the bits above their own.
#define OP(result, name, suffix, ...)                                   \
  result name##_##suffix(__VA_ARGS__) __asm__("op." #name "." #suffix); \
  result name##_##suffix(__VA_ARGS__)

OP(Memory*, createHandle, any, i32 op, i32 kind, i32 range, i32 index) {
  enum { constant_buffer = 2 };
  return (uint8_t)kind == constant_buffer ? &constants[index] : &buffers[index];
}

OP(void, barrier, any, i32 op, i32 mode) { swapcontext(&items[item], &scheduler); }
OP(i32, groupId, i32, i32 op, i32 axis) { return axis ? 0 : group; }
OP(i32, threadIdInGroup, i32, i32 op, i32 axis) { return axis ? 0 : item; }
OP(i32, threadId, i32, i32 op, i32 axis) { return axis ? 0 : group * items_per_group + item; }

// These two return a struct, through the first argument.
#define LOADS(T)                                                                                 \
  OP(void, cbufferLoadLegacy, T, T* out, i32 op, Memory* from, i32 row) {                        \
    memcpy(out, reach(from, row * 16, 16), 16);                                                  \
  }                                                                                              \
  OP(void, rawBufferLoad, T, T* out, i32 op, Memory* from, i32 at, i32 unused, i32 mask) {       \
    for (int i = 0; i < 4; ++i)                                                                  \
      if (mask >> i & 1) memcpy(out + i, reach(from, at + i * sizeof(T), sizeof(T)), sizeof(T)); \
  }
#define STORE(T, Passed)                                                                          \
  OP(void, rawBufferStore, T, i32 op, Memory* to, i32 at, i32 unused, Passed x, Passed y,         \
     Passed z, Passed w, i32 mask) {                                                              \
    const T values[] = {x, y, z, w};                                                              \
    for (int i = 0; i < 4; ++i)                                                                   \
      if (mask >> i & 1) memcpy(reach(to, at + i * sizeof(T), sizeof(T)), values + i, sizeof(T)); \
  }
// clang-format off
LOADS(i16) LOADS(i32) LOADS(f16) LOADS(f32)
STORE(i16, i32) STORE(i32, i32) STORE(f16, f16) STORE(f32, f32)

// A byte is stored by clearing its bits in a word, and then setting some.
OP(i32, atomicBinOp, i32, i32 op, Memory* memory, i32 kind, i32 at, i32 y, i32 z, i32 value) {
  // clang-format on
  enum { add_op, and_op, or_op };
  if (kind > or_op) stop("there is no atomic operation", kind);
  i32* word = reach(memory, at, sizeof *word);
  const i32 old = *word;
  *word = kind == add_op ? old + value : kind == and_op ? old & value : old | value;
  return old;
}

OP(f32, unary, f32, i32 op, f32 x) {
  static f32 (*const functions[])(f32) = {
      [6] = fabsf,  [12] = cosf,  [13] = sinf,   [21] = exp2f, [23] = log2f,
      [24] = sqrtf, [26] = rintf, [27] = floorf, [28] = ceilf, [29] = truncf};
  enum { saturate = 7 };
  if (op == saturate) return fminf(fmaxf(x, 0), 1);
  if (op > 29 || !functions[op]) stop("there is no operation", op);
  return functions[op](x);
}

OP(i32, isSpecialFloat, f32, i32 op, f32 x) {
  enum { is_finite = 10 };
  return op == is_finite ? isfinite(x) != 0 : isnormal(x) != 0;
}

enum { float_max = 35, signed_max = 37, signed_min, unsigned_max, unsigned_min };

OP(f32, binary, f32, i32 op, f32 a, f32 b) { return op == float_max ? fmaxf(a, b) : fminf(a, b); }

OP(i32, binary, i32, i32 op, i32 a, i32 b) {
  if (op < signed_max || op > unsigned_min) stop("there is no operation", op);
  const int is_above = op < unsigned_max ? (int32_t)a > (int32_t)b : a > b;
  return is_above == (op == signed_max || op == unsigned_max) ? a : b;
}

OP(i32, binary, i16, i32 op, i32 a, i32 b) { return binary_i32(op, a << 16, b << 16) >> 16; }

OP(i32, unaryBits, i32, i32 op, i32 x) {
  enum { first_bit_from_top = 33 };
  if (op != first_bit_from_top) stop("there is no operation", op);
  return x ? __builtin_clz(x) : -1;
}

OP(i32, tertiary, i32, i32 op, i32 width, i32 first, i32 x) {
  enum { signed_field = 51, unsigned_field };
  if (op != signed_field && op != unsigned_field) stop("there is no operation", op);
  width %= 32, first %= 32;
  if (width == 0) return 0;
  const i32 above = width + first < 32 ? 32 - width - first : 0;
  return op == signed_field ? (i32)((int32_t)(x << above) >> (above + first))
                            : x << above >> (above + first);
}

OP(i32, quaternary, i32, i32 op, i32 width, i32 first, i32 field, i32 x) {
  const i32 mask = ((1u << width % 32) - 1) << first % 32;
  return (field << first % 32 & mask) | (x & ~mask);
}

OP(f32, legacyF16ToF32, any, i32 op, i32 bits) {
  return (union {
           i16 bits;
           f16 value;
         }){bits}
      .value;
}

// Direct3D rounds towards zero here.
OP(i32, legacyF32ToF16, any, i32 op, f32 x) {
  const union {
    f16 value;
    i16 bits;
  } nearest = {x};
  return nearest.bits - (fabsf(nearest.value) > fabsf(x));
}

static void work(void) {
  kernel();
  ++finished;
}

static void run_group(char* stacks) {
  for (item = 0; item < items_per_group; ++item) {
    getcontext(&items[item]);
    items[item].uc_stack =
        (stack_t){.ss_sp = stacks + (size_t)item * stack_bytes, .ss_size = stack_bytes};
    items[item].uc_link = &scheduler;
    makecontext(&items[item], work, 0);
  }
  for (finished = 0; finished == 0;) {
    for (item = 0; item < items_per_group; ++item) swapcontext(&scheduler, &items[item]);
  }
  if (finished != items_per_group) stop("a barrier is missed by work-items:", finished);
}

void dispatch(unsigned groups, unsigned group_size, const Memory* arguments, size_t count) {
  if (count != argument_count) stop("the kernel's arguments are not", count);
  char inputs[1024] = {0};
  for (size_t i = 0; i < count; ++i) {
    if (arguments[i].is_buffer) {
      // A pointer is an offset and a buffer's number.
      memcpy(inputs + places[i].offset, (i32[]){0, places[i].buffer}, 8);
      buffers[places[i].buffer] = arguments[i];
    } else {
      memcpy(inputs + places[i].offset, arguments[i].data, arguments[i].bytes);
    }
  }
  // Mesa's clc_work_properties_data: no global offset, one dimension, and the number of groups.
  i32 properties[12] = {0, 0, 0, 1, groups, 1, 1};
  constants[0] = (Memory){inputs, sizeof inputs};
  constants[1] = (Memory){properties, sizeof properties};
  items_per_group = group_size;
  char* stacks = malloc((size_t)group_size * stack_bytes);
  for (group = 0; group < groups; ++group) run_group(stacks);
  free(stacks);
}
