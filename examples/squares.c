_Noreturn void fail(void);

void squares(int *table, int n) {
  if (n > 100)
    return;
  for (int i = 0; i < n; i++) {
    if ((unsigned)i >= (unsigned)n)
      fail();
    table[i] = i * i;
  }
}
