// A match length with a large bound, which the data end after one trip or none.
// Flags: -D_GLIBCXX_ASSERTIONS
#include <cstdio>
#include <vector>
struct Matcher {
  std::vector<int> left, right;
  size_t left_end, right_end;
  __attribute__((noinline)) size_t common(size_t i, size_t j) const {
    size_t from = i;
    while (i < left_end && j < right_end && left[i] == right[j])
      i++, j++;
    return i - from;
  }
};
int main() {
  Matcher m;
  unsigned s = 1;
  for (int i = 0; i < 600; i++) {
    s = s * 69069 + 1;
    m.left.push_back(s >> 28), m.right.push_back(s >> 20 & 15);
  }
  m.left_end = m.right_end = 600;
  size_t total = 0;
  for (size_t i = 0; i < 600; i++)
    for (size_t j = 0; j < 600; j++)
      total += m.common(i, j);
  printf("%zu\n", total);
}
