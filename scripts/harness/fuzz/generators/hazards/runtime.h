/* What both parts of each generated program know. */
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef uint8_t u8;
typedef uint64_t u64;
typedef char *ptr;

#define OUTLINED __attribute__((noinline))

/* Only a link is to find out its value. */
#if defined(LIBRARY) || defined(DRIVER)
#define LATE_CONSTANT const
#else
#define LATE_CONSTANT
#endif

/* A multiple of any page's size. */
enum { PAGE = 65536, MAX_TRIPS = 40, ROW_WORDS = 8 * (MAX_TRIPS + 2) };

typedef struct {
  u64 gain, bias, mask, count, sum, length, limit;
  long stride;
  double scale;
  u64 window[MAX_TRIPS + 2];
} State;

extern State shared;
extern u64 rows[ROW_WORDS];

/* Each lock and unlock of a call has a protected page of its own. The fault of
   its first access runs the other thread, so that a schedule is repeatable. */
extern ptr first_gate;
#define GATE(number) (gates + (number) * PAGE)

extern void (*volatile dispose)(State *);

static inline u64 *launder(u64 *pointer) {
  u64 *volatile hidden = pointer;
  return hidden;
}
