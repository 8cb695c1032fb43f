/* What kernels call. LLVM finds that these touch only their arguments. */
#define ACQUIRE(gate) __atomic_load_n(gate, __ATOMIC_ACQUIRE)
#define RELEASE(gate) __atomic_store_n(gate, 1, __ATOMIC_RELEASE)
#define ACQUIRE_BY_FENCE(gate)                                                 \
  (__atomic_fetch_add(gate, 1, __ATOMIC_RELAXED),                              \
   __atomic_thread_fence(__ATOMIC_ACQUIRE))
#define RELEASE_BY_FENCE(gate)                                                 \
  (__atomic_thread_fence(__ATOMIC_RELEASE),                                    \
   __atomic_store_n(gate, 1, __ATOMIC_RELAXED))
/* It always fails, and only then acquires. */
#define ACQUIRE_BY_EXCHANGE(gate)                                              \
  __atomic_compare_exchange_n(gate, &(char){7}, 8, 0, __ATOMIC_RELAXED,        \
                              __ATOMIC_ACQUIRE)

OUTLINED char acquire(ptr gate) { return ACQUIRE(gate); }
OUTLINED void release(ptr gate) { RELEASE(gate); }
OUTLINED void acquire_by_exchange(ptr gate) { ACQUIRE_BY_EXCHANGE(gate); }

/* After inlining, its test may be one of an integer. */
static inline double x_log_x(double x) { return x > 0 ? x * log(x) : 0; }

/* Unlike fesetround, it is known to leave memory alone. */
enum { ROUND_UPWARD = 2, ROUND_DOWNWARD = 3 };
#define SET_ROUNDING(way) __builtin_set_flt_rounds(ROUND_##way)

OUTLINED __attribute__((const)) double third(double x) {
#pragma STDC FENV_ACCESS ON
  return x / 3;
}
