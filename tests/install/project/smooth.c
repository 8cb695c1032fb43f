double log(double);

// ssa-reuse carries log(in[i + 1]) to the next trip, given -fno-math-errno.
__attribute__((noinline)) void smooth(double *restrict out,
                                      const double *restrict in, int count) {
  for (int i = 0; i < count; i++)
    out[i] = log(in[i + 1]) - log(in[i]);
}
