/* The start of each generated program: what kernels call, and their driver. */
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* The library still sets it, but the compiler need not care when. */
#ifdef NO_ERRNO
#undef errno
#define errno no_errno
static int no_errno;
#endif

/* A region lies between two guards of its size, a multiple of any page's. */
enum { ARRAYS = 4, REGION_BYTES = 65536, DIVISORS = 64 };

typedef uint8_t __attribute__((may_alias)) View8;
typedef uint16_t __attribute__((may_alias, aligned(1))) View16;
typedef uint32_t __attribute__((may_alias, aligned(1))) View32;
typedef uint64_t __attribute__((may_alias, aligned(1))) View64;

/* A kernel touches only the bytes from start to end of an array's region. */
typedef struct {
  int region, base, start, end;
} Array;

typedef struct {
  int bound, trips, stride, rows, pitch;
  uint64_t read_divisors;
  Array arrays[ARRAYS];
} Call;

typedef uint64_t Kernel(void *a, void *b, void *c, void *cell,
                        const uint32_t *divisors, long bound, long trips,
                        long stride, long rows, long pitch);

static char *regions[ARRAYS];
static void *escaped;
static uint64_t state = 1;

static uint64_t next_random(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state ^ state >> 32;
}

#define OUTLINED __attribute__((noinline))

/* An argument for the maths library. Most give no error. */
OUTLINED __attribute__((const)) double spread(double x) {
  static const double awkward[] = {0, -2, 1500, -1500};
  double size = __builtin_fabs(x);
  int kind = (uint64_t)(size < 1e9 ? size * 1000 : size / 4) % 19;
  return kind < 4 ? awkward[kind] : 0.3 + kind / 50.0;
}

/* A number from 0 to 9 for any result, so that all types can go on with it. */
OUTLINED __attribute__((const)) double tame(double x) {
  return x != x ? 7 : 9 - 9 / (1 + __builtin_fabs(x));
}

static jmp_buf way_out;
static uint64_t failed_trip;

OUTLINED _Noreturn void fail(uint64_t trip) {
  failed_trip = trip;
  longjmp(way_out, 1);
}

OUTLINED uint64_t run(Kernel *kernel, void **bases, const uint32_t *divisors,
                      const Call *call) {
  if (setjmp(way_out))
    return ~failed_trip;
  return kernel(bases[0], bases[1], bases[2], bases[3], divisors, call->bound,
                call->trips, call->stride, call->rows, call->pitch);
}

#define DEFINE_HELPERS(T, RANDOM, CHANGED)                                     \
  typedef struct {                                                             \
    T x, y, z;                                                                 \
  } Point_##T;                                                                 \
  OUTLINED __attribute__((const)) T pure_##T(T x) { return CHANGED; }          \
  OUTLINED void poke_##T(T *place) { *place = pure_##T(*place); }              \
  OUTLINED void poke_escaped_##T(void) { poke_##T(escaped); }                  \
  void fill_##T(char *start, char *end) {                                      \
    for (; start < end; start += sizeof(T))                                    \
      *(T *)start = RANDOM;                                                    \
  }

#define DEFINE_INTEGER(T) DEFINE_HELPERS(T, next_random(), x * 5u + 3)
#define DEFINE_REAL(T)                                                         \
  DEFINE_HELPERS(T, (T)(next_random() % 2048) / 1024 - 1, 1 / (2 + x * x))

DEFINE_INTEGER(uint8_t)
DEFINE_INTEGER(int16_t)
DEFINE_INTEGER(uint32_t)
DEFINE_INTEGER(uint64_t)
DEFINE_REAL(float)
DEFINE_REAL(double)

static void map_regions(void) {
  char *memory = mmap(NULL, (2 * ARRAYS + 1) * REGION_BYTES, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    abort();
  for (int i = 0; i < ARRAYS; i++) {
    regions[i] = memory + (2 * i + 1) * REGION_BYTES;
    if (mprotect(regions[i], REGION_BYTES, PROT_READ | PROT_WRITE))
      abort();
  }
}

static uint64_t checksum(Kernel *kernel, void (*fill)(char *, char *),
                         const Call *call) {
  uint32_t divisors[DIVISORS];
  for (unsigned i = 0; i < DIVISORS; i++)
    divisors[i] = call->read_divisors >> i & 1 ? 1 + next_random() % 7 : 0;

  void *bases[ARRAYS];
  for (unsigned i = 0; i < ARRAYS; i++) {
    char *region = regions[call->arrays[i].region];
    fill(region + call->arrays[i].start, region + call->arrays[i].end);
    bases[i] = region + call->arrays[i].base;
  }
  escaped = bases[3];
  errno = 0;
  uint64_t hash = run(kernel, bases, divisors, call);
  hash = hash * 131 + errno;

  for (const Array *array = call->arrays; array < call->arrays + ARRAYS;
       array++) {
    char *region = regions[array->region];
    for (char *byte = region + array->start; byte < region + array->end; byte++)
      hash = (hash ^ (uint8_t)*byte) * 0x100000001b3u;
  }
  return hash;
}

static void test(const char *name, Kernel *kernel, void (*fill)(char *, char *),
                 const Call *calls, size_t count) {
  printf("%s:", name);
  for (size_t i = 0; i < count; i++) {
    uint64_t hash = checksum(kernel, fill, &calls[i]);
    printf(" %08x", (unsigned)(hash ^ hash >> 32));
  }
  printf("\n");
}

#define TEST(f, T)                                                             \
  test(#f, f, fill_##T, f##_calls, sizeof f##_calls / sizeof(Call))
