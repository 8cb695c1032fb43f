// GPU code: address spaces, private arrays, barriers and divergent branches.

#ifdef __AMDGPU__
#define LANE __builtin_amdgcn_workitem_id_x()
#define BARRIER __builtin_amdgcn_s_barrier()
#else
#define LANE __nvvm_read_ptx_sreg_tid_x()
#define BARRIER __syncthreads()
#endif

typedef float Floats __attribute__((ext_vector_type(4)));

kernel void reduce(global const int *in, global int *out, local int *scratch,
                   int count) {
  int lane = LANE, sum = 0;
  for (int i = lane; i < count; i += 64) {
    if (in[i] < 0)
      break;
    sum += in[i];
  }
  scratch[lane] = sum;
  for (int stride = 32; stride; stride /= 2) {
    BARRIER;
    if (lane < stride)
      scratch[lane] += scratch[lane + stride];
  }
  if (lane == 0)
    *out = scratch[0];
}

kernel void smooth(global float *out, constant float *weights,
                   global const float *in, local float *row, int count) {
  for (long i = 0; i < count; ++i)
    out[i] = weights[0] / in[i] - weights[0] / in[i + 1];
  for (int i = 2; i < count; ++i)
    row[i] = row[i - 1] * row[i - 2];
}

static int search(const int *items, int wanted) {
  for (int i = 0; i < 8; ++i)
    switch (items[i] - wanted) {
    case 0:
      return i;
    case 1:
      ++i;
    case 4:
      --wanted;
    }
  return -1;
}

kernel void wander(global Floats *points, global int *table, local int *shared,
                   int steps) {
  int lane = LANE, own[8];
  for (int i = 0; i < 8; ++i)
    own[i] = table[lane + i];
  int *any = lane % 2 ? (int *)own : lane % 3 ? (int *)table : (int *)shared;
  Floats point = points[lane];
  if (lane & 4)
    goto middle;
  while (steps-- > 0) {
    point.x += point.y;
  middle:
    if (search(any, steps) < 0)
      continue;
    point.yz = point.xy;
    if (point.z > 9)
      return;
  }
  points[lane].x = point.x + point.z;
}
