// A whole program, for trying the plugin in clang and lld.

#include <stdio.h>

int main(void) {
  int n, total = 0;
  if (scanf("%d", &n) != 1)
    return 1;
  for (int i = 1; i <= n; i++)
    total += i;
  printf("%d\n", total);
  return 0;
}
