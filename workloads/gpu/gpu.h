// How the kernels reach memory and other lanes. Logical SPIR-V has no pointer
// arithmetic, so for Vulkan an array is an offset, and vulkan.ll defines the
// functions once the kernel has been optimised.

#define GROUP 64
#define STACK_SIZE 32
#define HELPER static inline __attribute__((always_inline))

#ifdef __AMDGPU__
typedef global int *restrict Buffer;
typedef local int *Shared;
#define KERNEL kernel void
#define LANE ((int)__builtin_amdgcn_workitem_id_x())
#define GROUP_ID ((int)__builtin_amdgcn_workgroup_id_x())
#define LOAD(buffer, i) ((buffer)[i])
#define STORE(buffer, i, value) ((buffer)[i] = (value))
#define SHARED_LOAD LOAD
#define SHARED_STORE STORE
#define STACK(name) int name[STACK_SIZE]
#define STACK_LOAD LOAD
#define STACK_STORE STORE
#define ATOMIC_ADD(buffer, i, value)                                           \
  __atomic_fetch_add(&(buffer)[i], value, __ATOMIC_RELAXED)
#define COMPARE_SWAP(buffer, i, old, value)                                    \
  compare_swap(&(buffer)[i], old, value)
#define BARRIER() barrier_with_fences()
#define ANY(condition) (__builtin_amdgcn_ballot_w32(condition) != 0)
#define FIRST_LANE(value) __builtin_amdgcn_readfirstlane(value)

HELPER int compare_swap(global int *place, int old, int value) {
  __atomic_compare_exchange_n(place, &old, value, false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
  return old;
}

HELPER void barrier_with_fences(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#else
typedef int Buffer;
typedef int Shared;
#define KERNEL void
#define LANE gpu_lane()
#define GROUP_ID gpu_group()
#define LOAD(buffer, i) gpu_load((buffer) + (i))
#define STORE(buffer, i, value) gpu_store((buffer) + (i), value)
#define SHARED_LOAD(array, i) gpu_shared_load((array) + (i))
#define SHARED_STORE(array, i, value) gpu_shared_store((array) + (i), value)
#define STACK(name)
#define STACK_LOAD(name, i) gpu_stack_load(i)
#define STACK_STORE(name, i, value) gpu_stack_store(i, value)
#define ATOMIC_ADD(buffer, i, value) gpu_atomic_add((buffer) + (i), value)
#define COMPARE_SWAP(buffer, i, old, value)                                    \
  gpu_compare_swap((buffer) + (i), old, value)
#define BARRIER() gpu_barrier()
#define ANY(condition) gpu_any(condition)
#define FIRST_LANE(value) gpu_first_lane(value)

__attribute__((const)) int gpu_lane(void), gpu_group(void);
__attribute__((pure)) int gpu_load(int), gpu_shared_load(int),
    gpu_stack_load(int);
void gpu_store(int, int), gpu_shared_store(int, int), gpu_stack_store(int, int);
int gpu_atomic_add(int, int), gpu_compare_swap(int, int, int);
__attribute__((convergent)) void gpu_barrier(void);
__attribute__((convergent)) bool gpu_any(bool);
__attribute__((convergent)) int gpu_first_lane(int);
#endif

#define THREAD (GROUP_ID * GROUP + LANE)
#define LOAD_FLOAT(buffer, i) __builtin_astype(LOAD(buffer, i), float)
#define STORE_FLOAT(buffer, i, value)                                          \
  STORE(buffer, i, __builtin_astype((float)(value), int))
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define ABS __builtin_fabsf
#define SQRT __builtin_sqrtf

HELPER unsigned hash(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

// Advances the state, and returns a number in [0, 1).
HELPER float uniform(unsigned *state) {
  *state = *state * 1664525u + 1013904223u;
  return (*state >> 8) * 0x1p-24f;
}
