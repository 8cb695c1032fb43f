int find(const int *table, int n, int key) {
  for (int i = 0; i < n; i++)
    if (table[i] == key)
      return i;
  return -1;
}
