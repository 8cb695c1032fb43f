// A sum of 120 calls that is written out, and can take very long to compile.
#include <math.h>

#define ONE(k) expf(in[i + k]) * sqrtf(in[i + k + 1])
#define FOUR(k) ONE(k) + ONE(k + 1) + ONE(k + 2) + ONE(k + 3)
#define TWENTY(k)                                                              \
  FOUR(k) + FOUR(k + 4) + FOUR(k + 8) + FOUR(k + 12) + FOUR(k + 16)

void weigh(float *out, float *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = TWENTY(0) + TWENTY(20) + TWENTY(40) + TWENTY(60) + TWENTY(80) +
             TWENTY(100);
}
