// Forms that steer particular compilers away from slow or wrong code.
//
// Parameters  PTX_LEVEL  90 for sm_90; 0 or undefined if the compiler takes no PTX

// clspv takes a struct apart into bytes, and then fails on its pointers, if it has padding or
// starts with an array or another struct. Mesa leaves one that has padding in memory. So
// structs start with a scalar, hold no bool, and are filled up to the size of a pointer.
typedef int flag;

// A layer may emulate fma() in software, and clspv makes two instructions of mad().
#if INPUT == I8 || defined(VULKAN)
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#else
#define MULTIPLY_ADD(a, b, c) mad(a, b, c)
#endif

// NVIDIA's compiler takes sums apart and redoes their invariant parts for every load, unless they
// are sealed. The constraint is "r" for an int and "l" for a pointer.
#if PTX_LEVEL
#define SEAL(constraint, value) __asm__("" : "+" constraint(value))
#else
#define SEAL(constraint, value)
#endif

// clspv turns an index that has a constant factor into one of bytes, and the whole array with it,
// which is slow and can be wrong. It leaves alone what has passed through a built-in function.
#ifdef VULKAN
#define INDEX(value) max((int)(value), 0)
#else
#define INDEX(value) (value)
#endif

// A view of a buffer has its `data` and its `first` element. clspv splits vector accesses into
// scalar ones if the pointer has ever moved by scalars, so there only `first` moves.
#ifdef VULKAN
#define VIEW(buffer, offset) buffer, offset
#define MOVE(view, elements) (view).first += (elements)
#define ADDRESS(type, view, index) \
  ((global type*)(view).data +     \
   (uint)((view).first + (index)) / (sizeof(type) / sizeof(*(view).data)))
#else
#define VIEW(buffer, offset) buffer + offset, 0
#define MOVE(view, elements) (view).data += (elements)
#define ADDRESS(type, view, index) ((global type*)((view).data + (index)))
#endif
#define START_OF(view) ((view).data + (view).first)
