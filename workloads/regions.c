// A runtime for what ssa-annotate-cf and ssa-version-regions call. It runs one
// lane, and aborts where the contract in docs/regions.md is broken.
//
// A mask is a serial number here, not a set of lanes. With one real lane, most
// masks would be equal, and a call that got the wrong one would go unnoticed.
// Only its low half is read, so one build serves both widths on x86-64 and
// AArch64.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Returned in two registers, as { i1, i64 } and { i1, i32 } are.
struct lanes {
  bool any;
  uint64_t saved;
};

// An i1 without zeroext: only the lowest bit is defined.
typedef unsigned flag;

struct lanes cf_if(flag condition) __asm__("ssa.cf.if");
struct lanes cf_else(uint32_t mask) __asm__("ssa.cf.else");
uint64_t cf_break(flag leaves, uint32_t mask) __asm__("ssa.cf.break");
bool cf_loop(uint32_t mask) __asm__("ssa.cf.loop");
void cf_end(uint32_t mask) __asm__("ssa.cf.end");

// What a construct's last call was, as bits so that they form sets.
enum state {
  IF_TAKEN = 1,
  IF_SKIPPED = 2,
  ELSE = 4,
  BREAK_STAYS = 8,
  BREAK_LEAVES = 16,
  LOOP_REPEATS = 32,
  LOOP_FINISHED = 64,
};

struct construct {
  enum state state;
  uint32_t mask;
};

static struct construct *stack;
static size_t depth, capacity;
static unsigned long long closed, originals, copies;

static _Noreturn void fail(const char *where, const char *fault) {
  fprintf(stderr, "%s: %s\n", where, fault);
  abort();
}

// Never zero, which is the mask with which a loop is entered.
static uint32_t fresh_mask(void) {
  static uint32_t last;
  return last = last % UINT32_MAX + 1;
}

static uint32_t open_construct(enum state state) {
  if (depth == capacity) {
    capacity = 2 * capacity + 64;
    stack = realloc(stack, capacity * sizeof *stack);
    if (!stack)
      fail("ssa.cf", "out of memory");
  }
  stack[depth] = (struct construct){state, fresh_mask()};
  return stack[depth++].mask;
}

// The innermost construct, which must have `mask` and one of `states`.
static struct construct *innermost(const char *call, uint32_t mask,
                                   unsigned states) {
  if (depth == 0)
    fail(call, "no construct is open");
  struct construct *top = &stack[depth - 1];
  if (top->mask != mask)
    fail(call, "the mask is not that of the innermost open construct");
  if (!(top->state & states))
    fail(call, "the call is out of order");
  return top;
}

struct lanes cf_if(flag condition) {
  bool taken = condition & 1;
  return (struct lanes){taken, open_construct(taken ? IF_TAKEN : IF_SKIPPED)};
}

struct lanes cf_else(uint32_t mask) {
  struct construct *top = innermost("ssa.cf.else", mask, IF_TAKEN | IF_SKIPPED);
  bool taken = top->state == IF_SKIPPED;
  *top = (struct construct){ELSE, fresh_mask()};
  return (struct lanes){taken, top->mask};
}

// A loop opens at its first break. If its phi loses the mask, it opens twice
// and is closed once.
uint64_t cf_break(flag leaves, uint32_t mask) {
  enum state state = leaves & 1 ? BREAK_LEAVES : BREAK_STAYS;
  if (mask == 0)
    return open_construct(state);
  struct construct *top = innermost("ssa.cf.break", mask, LOOP_REPEATS);
  *top = (struct construct){state, fresh_mask()};
  return top->mask;
}

bool cf_loop(uint32_t mask) {
  struct construct *top =
      innermost("ssa.cf.loop", mask, BREAK_STAYS | BREAK_LEAVES);
  top->state = top->state == BREAK_LEAVES ? LOOP_FINISHED : LOOP_REPEATS;
  return top->state == LOOP_FINISHED;
}

void cf_end(uint32_t mask) {
  innermost("ssa.cf.end", mask, IF_TAKEN | IF_SKIPPED | ELSE | LOOP_FINISHED);
  depth--;
  closed++;
}

// The same sequence in every run, so that a failure can be repeated.
static bool at_random(void) {
  static uint64_t state;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 63;
}

static bool always(void) { return true; }

static bool never(void) { return false; }

typedef bool guard(void);

static guard *guard_named(const char *name) {
  if (!name || strcmp(name, "random") == 0)
    return at_random;
  if (strcmp(name, "always") == 0)
    return always;
  if (strcmp(name, "never") == 0)
    return never;
  fail("SSA_GUARD", "it must be always, never or random");
}

bool ssa_guard(uint32_t region) {
  static guard *answer;
  (void)region;
  if (!answer)
    answer = guard_named(getenv("SSA_GUARD"));
  bool use_copy = answer();
  ++*(use_copy ? &copies : &originals);
  return use_copy;
}

// The counts let a test see that there was something to check.
__attribute__((destructor)) static void at_exit(void) {
  if (depth > 0)
    fail("exit", "a construct is still open");
  if (closed || originals || copies)
    fprintf(stderr, "regions: closed=%llu originals=%llu copies=%llu\n", closed,
            originals, copies);
}
