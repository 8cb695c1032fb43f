/* Shared driver for the loop-carried-reuse kernels.
 *
 * A kernel file defines three hooks and calls harness_main():
 *   bench_setup()     fills the inputs deterministically
 *   bench_run()       calls the kernel once; idempotent, so the checksum does
 *                     not depend on the repeat count
 *   bench_checksum()  hashes the exact output bits
 *
 * Usage:  ./NAME [repeats]
 * stdout: the checksum.  stderr: minimum nanoseconds of one kernel call.
 * Build:  cc -O2 -fno-math-errno NAME.c -lm
 *
 * Kernels have external linkage and take their sizes through opaque(), so the
 * compiler learns neither trip counts nor aliasing from the caller.
 */
#ifndef HARNESS_H
#define HARNESS_H

#include <inttypes.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __clang__
#define KERNEL __attribute__((noinline))
#else
/* noinline, and no specialised clones */
#define KERNEL __attribute__((noipa))
#endif
#define ALIGNED __attribute__((aligned(64)))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

void bench_setup(void);
void bench_run(void);
uint64_t bench_checksum(void);

static inline int imin(int a, int b) { return a < b ? a : b; }
static inline int imax(int a, int b) { return a > b ? a : b; }

/* Returns n, hiding its value from the optimiser. */
static inline long opaque(long n) {
  volatile long hidden = n;
  return hidden;
}

/* The run-time alias check that twins of kernels without restrict need. */
static inline int disjoint(const void *p, size_t p_bytes, const void *q,
                           size_t q_bytes) {
  uintptr_t a = (uintptr_t)p, b = (uintptr_t)q;
  return a + p_bytes <= b || b + q_bytes <= a;
}

/* Deterministic 32-bit pseudo-random numbers. */
static inline uint32_t random_u32(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 32);
}

/* Uniform in [lo, lo + 1); exact in double, so FMA contraction is harmless. */
static inline double random_real(double lo) {
  return lo + (random_u32() >> 12) / 1048576.0;
}

#define FILL(array, value)                                                     \
  for (size_t k = 0; k < COUNT(array); k++)                                    \
  (array)[k] = (value)

/* FNV-1a over raw bytes. */
static inline uint64_t hash_bytes(const void *data, size_t size) {
  const unsigned char *bytes = (const unsigned char *)data;
  uint64_t hash = 0xcbf29ce484222325u;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ bytes[i]) * 0x100000001b3u;
  return hash;
}

static inline uint64_t now_ns(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (uint64_t)t.tv_sec * 1000000000u + (uint64_t)t.tv_nsec;
}

static inline int harness_main(int argc, char **argv, long default_repeats) {
  long repeats = argc > 1 ? strtol(argv[1], NULL, 10) : default_repeats;
  if (repeats < 1) {
    fprintf(stderr, "usage: %s [repeats >= 1]\n", argv[0]);
    return 2;
  }
  bench_setup();
  uint64_t best = UINT64_MAX;
  for (long r = 0; r < repeats; r++) {
    uint64_t start = now_ns();
    bench_run();
    uint64_t elapsed = now_ns() - start;
    if (elapsed < best)
      best = elapsed;
  }
  printf("%016" PRIx64 "\n", bench_checksum());
  fprintf(stderr, "%" PRIu64 "\n", best);
  return 0;
}

#endif
