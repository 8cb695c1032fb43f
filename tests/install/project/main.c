#include <stdio.h>

void smooth(double *restrict out, const double *restrict in, int count);

int main(int argc, char **argv) {
  (void)argv;
  double in[66], out[64], total = 0;
  for (int i = 0; i < 66; i++)
    in[i] = i + argc;
  smooth(out, in, 63 + argc);
  for (int i = 0; i < 64; i++)
    total += out[i];
  printf("%.2f\n", total);
  return 0;
}
