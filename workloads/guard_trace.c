// Counts how often each guard of ssa-guard<trace> is entered and passes, and
// prints that to standard error at the end. It is for one thread.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SLOTS = 4096 };

static struct {
  const void *function;
  int guard;
  unsigned long passed, entered;
} counts[SLOTS];

void ssa_guard_trace(const void *function, int guard, int has_passed) {
  size_t home = (uintptr_t)function / 16 * 31 + guard;
  for (size_t probe = 0; probe < SLOTS; probe++) {
    size_t at = (home + probe) % SLOTS;
    if (!counts[at].function)
      counts[at].function = function, counts[at].guard = guard;
    if (counts[at].function == function && counts[at].guard == guard) {
      counts[at].passed += has_passed;
      counts[at].entered++;
      return;
    }
  }
  fputs("too many guards to count\n", stderr);
  abort();
}

__attribute__((destructor)) static void report(void) {
  for (size_t at = 0; at < SLOTS; at++)
    if (counts[at].function)
      fprintf(stderr, "guard %lu of %lu\n", counts[at].passed,
              counts[at].entered);
}
