#include <stdio.h>

typedef struct { unsigned long gain, bias, mask; } Settings;
unsigned long step_rows(unsigned long *, unsigned long *, Settings *, long, long);

unsigned long rows[4 * 65] = {1, 2, 3, 4};
Settings settings = {5, 1, 0xffff};

int main(int argc, char **argv) {
  unsigned long *volatile first = rows, *volatile second = rows + 4;
  Settings *volatile chosen = &settings;
  printf("%lu\n", step_rows(first, second, chosen, 63 + argc, 2));
}
