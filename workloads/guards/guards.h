/* The driver of the C and C++ kernels of ssa-guard.
 *
 * In overlap/, pointers may overlap, and -DAFTER declares them apart. In
 * checks/, indices are checked, and -DAFTER drops the checks. In rare/, few
 * trips take a slow path, and -DAFTER splits that off. That gives the ideal
 * time. A kernel names any flags that it needs after "Flags:".
 *
 * Usage:  ./NAME [samples [calls in a sample [overlap | trip count]]]
 * stdout: the checksum, which may depend on the number of calls.
 * stderr: nanoseconds of one call, in the fastest sample.
 */
#ifndef GUARDS_H
#define GUARDS_H

#include <string.h>

#include "../kernels/harness.h"

#ifdef AFTER
#define APART __restrict
#else
#define APART
#endif

/* Whether to pass arguments that overlap, which the ideal form forbids. */
static int overlap;
static long chosen_trips = -1;

/* A loop's trip count, unknown to the optimiser. */
static inline long trips(long usual) {
  return opaque(chosen_trips < 0 || chosen_trips > usual ? usual
                                                         : chosen_trips);
}

static inline int guards_main(int argc, char **argv) {
  long samples = argc > 1 ? atol(argv[1]) : 1000;
  long calls = argc > 2 ? atol(argv[2]) : 1;
  if (samples < 1 || calls < 1) {
    fprintf(stderr, "usage: %s [samples [calls [overlap | trips]]]\n", argv[0]);
    return 2;
  }
  if (argc > 3 && strcmp(argv[3], "overlap") == 0)
    overlap = 1;
  else if (argc > 3)
    chosen_trips = atol(argv[3]);

  bench_setup();
  uint64_t best = UINT64_MAX;
  for (long sample = 0; sample < samples; sample++) {
    uint64_t start = now_ns();
    for (long call = 0; call < calls; call++)
      bench_run();
    uint64_t elapsed = now_ns() - start;
    if (elapsed < best)
      best = elapsed;
  }
  printf("%016" PRIx64 "\n", bench_checksum());
  fprintf(stderr, "%.2f\n", (double)best / calls);
  return 0;
}

#endif
