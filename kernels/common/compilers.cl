// Forms that steer particular compilers away from slow or wrong code.
//
// Parameters  PTX_LEVEL  90 for sm_90; 0 or undefined if the compiler takes no PTX
//             NO_INT64, SPLITS_VECTORS, SCHEDULES_GREEDILY  from kernels/workarounds.cpp

// A GPU's kernels have only their offsets in `long`, and the host then passes ints.
#ifdef NO_INT64
#define long int
#endif

// clspv takes a struct apart into bytes, and then fails on its pointers, if it has padding or
// starts with an array or another struct. Mesa leaves one that has padding in memory. So
// structs start with a scalar, hold no bool, and are filled up to the size of a pointer.
typedef int flag;

// A layer may emulate fma() in software, and clspv makes two instructions of mad(). AMD's GPUs take
// four times as long over a product of whole words.
#if INPUT == I8 && defined(__AMDGCN__)
#define MULTIPLY_ADD(a, b, c) mad24(a, b, c)
#elif INPUT == I8 || defined(VULKAN)
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#else
#define MULTIPLY_ADD(a, b, c) mad(a, b, c)
#endif

// Older compilers of AMD's lack the built-in functions of newer ones.
#ifdef __has_builtin
#define HAS_BUILTIN(name) __has_builtin(name)
#else
#define HAS_BUILTIN(name) 0
#endif

// Ends one of a loop's unrolled steps. AMD's compiler would start the loads of all steps at once.
#if defined(SCHEDULES_GREEDILY) && HAS_BUILTIN(__builtin_amdgcn_sched_barrier)
#define END_OF_STEP __builtin_amdgcn_sched_barrier(0)
#else
#define END_OF_STEP
#endif

// Moves an aligned vector. zink makes one access of each element, so there it has few, wide ones.
#if defined(SPLITS_VECTORS) && !defined(NO_INT64)
#define IF_AS_LARGE(type, words, other) \
  __builtin_choose_expr(sizeof(type) == sizeof(words), (words)0, other)
#define WORDS_OF(type) \
  __typeof__(IF_AS_LARGE(type, uint, IF_AS_LARGE(type, ulong, IF_AS_LARGE(type, ulong2, (type)0))))
#define READ(type, address) __builtin_astype(*(global const WORDS_OF(type)*)(address), type)
#define WRITE(type, address, value) \
  *(global WORDS_OF(type)*)(address) = __builtin_astype(value, WORDS_OF(type))
#else
#define READ(type, address) (*(address))
#define WRITE(type, address, value) *(address) = (value)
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

// A view of a buffer has its `data` and its `first` element. With clspv and on Mali, only `first`
// moves. clspv splits vector accesses into scalar ones if the pointer has ever moved by scalars,
// and a Mali redoes a moved pointer's 64-bit sums for every access.
#if defined(VULKAN) || defined(POINTERS_STAY)
#define VIEW(buffer, offset) buffer, offset
#define MOVE(view, elements) (view).first += (elements)
#else
#define VIEW(buffer, offset) buffer + offset, 0
#define MOVE(view, elements) (view).data += (elements)
#endif
#ifdef VULKAN
#define ADDRESS(type, view, index) \
  ((global type*)(view).data +     \
   (uint)((view).first + (index)) / (sizeof(type) / sizeof(*(view).data)))
#elif defined(POINTERS_STAY)
#define ADDRESS(type, view, index) ((global type*)((view).data + (uint)((view).first + (index))))
#else
#define ADDRESS(type, view, index) ((global type*)((view).data + (index)))
#endif
#define START_OF(view) ((view).data + (view).first)
