// Textbook algorithms as a safe language compiles them: every index is checked
// against the length of its array, and most arithmetic is checked for overflow.
// Prints a line for each.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Noreturn static void fail(const char *what, int line) {
  fprintf(stderr, "line %d: %s\n", line, what);
  abort();
}

// Macros, so that the checks are in their functions without inlining.
#define AT(array, length, index)                                               \
  (*({                                                                         \
    size_t at = (index);                                                       \
    if (at >= (size_t)(length))                                                \
      fail("index out of bounds", __LINE__);                                   \
    &(array)[at];                                                              \
  }))

#define CHECKED(operation, left, right)                                        \
  ({                                                                           \
    __typeof__((left) + (right)) result;                                       \
    if (__builtin_##operation##_overflow(left, right, &result))                \
      fail("overflow", __LINE__);                                              \
    result;                                                                    \
  })

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define FIXED(array, index) AT(array, LENGTH(array), index)
#define ADD(left, right) CHECKED(add, left, right)
#define SUB(left, right) CHECKED(sub, left, right)
#define MUL(left, right) CHECKED(mul, left, right)

enum { ORDER = 24, NODES = 40, WORD = 63, CAPACITY = 200 };

static uint32_t next_random(void) {
  static uint32_t state = 2463534242;
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state;
}

void fill(int *a, size_t n) {
  for (size_t i = 0; i < n; i++)
    AT(a, n, i) = next_random() % 1000;
}

int64_t weighted_sum(const int *a, size_t n) {
  int64_t sum = 0;
  for (size_t i = 0; i < n; i++)
    sum = ADD(sum, MUL((int64_t)AT(a, n, i), (int64_t)(i % 16 + 1)));
  return sum;
}

void reverse(int *a, size_t n) {
  if (n == 0)
    return;
  for (size_t i = 0, j = n - 1; i < j; i++, j--) {
    int kept = AT(a, n, i);
    AT(a, n, i) = AT(a, n, j);
    AT(a, n, j) = kept;
  }
}

void prefix_sums(int *a, size_t n) {
  for (size_t i = 1; i < n; i++)
    AT(a, n, i) = ADD(AT(a, n, i), AT(a, n, i - 1));
}

void bubble_sort(int *a, size_t n) {
  for (size_t end = n; end > 1; end--)
    for (size_t i = 1; i < end; i++)
      if (AT(a, n, i - 1) > AT(a, n, i)) {
        int kept = AT(a, n, i);
        AT(a, n, i) = AT(a, n, i - 1);
        AT(a, n, i - 1) = kept;
      }
}

void insertion_sort(int *a, size_t n) {
  for (size_t i = 1; i < n; i++) {
    int key = AT(a, n, i);
    size_t j = i;
    for (; j > 0 && AT(a, n, j - 1) > key; j--)
      AT(a, n, j) = AT(a, n, j - 1);
    AT(a, n, j) = key;
  }
}

void selection_sort(int *a, size_t n) {
  for (size_t i = 0; i < n; i++) {
    size_t least = i;
    for (size_t j = i + 1; j < n; j++)
      if (AT(a, n, j) < AT(a, n, least))
        least = j;
    int kept = AT(a, n, i);
    AT(a, n, i) = AT(a, n, least);
    AT(a, n, least) = kept;
  }
}

static void sift_down(int *a, size_t n, size_t root) {
  for (size_t child; (child = ADD(MUL(root, 2), 1)) < n; root = child) {
    if (child + 1 < n && AT(a, n, child) < AT(a, n, child + 1))
      child++;
    int kept = AT(a, n, root);
    if (kept >= AT(a, n, child))
      return;
    AT(a, n, root) = AT(a, n, child);
    AT(a, n, child) = kept;
  }
}

void heap_sort(int *a, size_t n) {
  for (size_t i = n / 2; i > 0; i--)
    sift_down(a, n, SUB(i, 1));
  for (size_t end = n; end > 1;) {
    end = SUB(end, 1);
    int largest = AT(a, n, 0);
    AT(a, n, 0) = AT(a, n, end);
    AT(a, n, end) = largest;
    sift_down(a, end, 0);
  }
}

void counting_sort(int *a, size_t n) {
  int counts[1000] = {0};
  for (size_t i = 0; i < n; i++)
    FIXED(counts, AT(a, n, i))++;
  size_t next = 0;
  for (int value = 0; value < 1000; value = ADD(value, 1))
    for (int left = FIXED(counts, value); left > 0; left = SUB(left, 1))
      AT(a, n, next++) = value;
}

int binary_search(const int *a, int n, int key) {
  int low = 0, high = SUB(n, 1);
  while (low <= high) {
    int middle = ADD(low, SUB(high, low) / 2);
    if (AT(a, n, middle) == key)
      return middle;
    if (AT(a, n, middle) < key)
      low = ADD(middle, 1);
    else
      high = SUB(middle, 1);
  }
  return -1;
}

int count_primes(void) {
  static bool composite[10000];
  int count = 0;
  for (int i = 2; i < 10000; i = ADD(i, 1)) {
    if (FIXED(composite, i))
      continue;
    count = ADD(count, 1);
    for (int j = MUL(i, i); j < 10000; j = ADD(j, i))
      FIXED(composite, j) = true;
  }
  return count;
}

int64_t matrix_product(void) {
  static int a[ORDER * ORDER], b[ORDER * ORDER], c[ORDER * ORDER];
  fill(a, LENGTH(a));
  fill(b, LENGTH(b));
  for (int i = 0; i < ORDER; i = ADD(i, 1))
    for (int j = 0; j < ORDER; j = ADD(j, 1)) {
      int sum = 0;
      for (int k = 0; k < ORDER; k = ADD(k, 1))
        sum = ADD(sum, MUL(FIXED(a, ADD(MUL(i, ORDER), k)),
                           FIXED(b, ADD(MUL(k, ORDER), j))));
      FIXED(c, ADD(MUL(i, ORDER), j)) = sum;
    }
  return weighted_sum(c, LENGTH(c));
}

int longest_shortest_path(void) {
  static int distance[NODES][NODES];
  for (int i = 0; i < NODES; i++)
    fill(FIXED(distance, i), NODES);
  int longest = 0;
  for (int k = 0; k < NODES; k++)
    for (int i = 0; i < NODES; i++)
      for (int j = 0; j < NODES; j++) {
        int *from = FIXED(distance, i), *via = FIXED(distance, k);
        int detour = ADD(AT(from, NODES, k), AT(via, NODES, j));
        if (detour < AT(from, NODES, j))
          AT(from, NODES, j) = detour;
        if (k == NODES - 1 && AT(from, NODES, j) > longest)
          longest = AT(from, NODES, j);
      }
  return longest;
}

int knapsack(const int *items, size_t n) {
  int best[CAPACITY + 1] = {0};
  for (size_t i = 0; i < n; i++) {
    int value = AT(items, n, i), weight = (unsigned)value % 37 + 1;
    for (int room = CAPACITY; room >= weight; room = SUB(room, 1)) {
      int with = ADD(FIXED(best, SUB(room, weight)), value);
      if (with > FIXED(best, room))
        FIXED(best, room) = with;
    }
  }
  return FIXED(best, CAPACITY);
}

// Horspool's search.
int occurrences(const char *text, size_t n, const char *word, size_t m) {
  if (m == 0 || m > n)
    return 0;
  size_t skip[256];
  for (int c = 0; c < 256; c++)
    FIXED(skip, c) = m;
  for (size_t i = 0; i < m - 1; i++)
    FIXED(skip, (unsigned char)AT(word, m, i)) = SUB(m - 1, i);
  int count = 0;
  for (size_t start = 0; start <= n - m;) {
    size_t i = 0;
    while (i < m && AT(text, n, ADD(start, i)) == AT(word, m, i))
      i++;
    if (i == m)
      count = ADD(count, 1);
    unsigned char last = AT(text, n, ADD(start, m - 1));
    start = ADD(start, FIXED(skip, last));
  }
  return count;
}

int edit_distance(const char *a, int n, const char *b, int m) {
  if (m < 0 || m > WORD)
    return -1;
  int row[WORD + 1];
  for (int j = 0; j <= m; j = ADD(j, 1))
    FIXED(row, j) = j;
  for (int i = 1; i <= n; i = ADD(i, 1)) {
    int diagonal = FIXED(row, 0);
    FIXED(row, 0) = i;
    for (int j = 1; j <= m; j = ADD(j, 1)) {
      int above = FIXED(row, j), left = FIXED(row, SUB(j, 1));
      int differs = AT(a, n, SUB(i, 1)) != AT(b, m, SUB(j, 1));
      int replace = ADD(diagonal, differs);
      int insert = ADD(above < left ? above : left, 1);
      FIXED(row, j) = replace < insert ? replace : insert;
      diagonal = above;
    }
  }
  return FIXED(row, m);
}

uint32_t crc32(const char *text, size_t n) {
  uint32_t table[256];
  for (uint32_t i = 0; i < 256; i++) {
    uint32_t entry = i;
    for (int bit = 0; bit < 8; bit = ADD(bit, 1))
      entry = entry >> 1 ^ (entry & 1 ? 0xedb88320 : 0);
    FIXED(table, i) = entry;
  }
  uint32_t crc = ~0u;
  for (size_t i = 0; i < n; i++)
    crc = crc >> 8 ^ FIXED(table, (crc ^ AT(text, n, i)) & 0xff);
  return ~crc;
}

int sum_of_numbers(const char *text, size_t n) {
  int sum = 0, number = 0;
  for (size_t i = 0; i < n; i++) {
    int c = AT(text, n, i);
    if (c >= '0' && c <= '9') {
      number = ADD(MUL(number, 10), SUB(c, '0'));
    } else {
      sum = ADD(sum, number);
      number = 0;
    }
  }
  return ADD(sum, number);
}

int main(void) {
  void (*const sorts[])(int *, size_t) = {
      bubble_sort, insertion_sort, selection_sort, heap_sort, counting_sort};
  int a[500];
  for (size_t i = 0; i < LENGTH(sorts); i++) {
    fill(a, LENGTH(a));
    FIXED(sorts, i)(a, LENGTH(a));
    printf("sort %zu: %lld\n", i, (long long)weighted_sum(a, LENGTH(a)));
  }
  int found = 0;
  for (int key = 0; key < 1000; key++)
    found += binary_search(a, LENGTH(a), key) >= 0;
  printf("keys found: %d\n", found);
  printf("knapsack: %d\n", knapsack(a, LENGTH(a)));
  reverse(a, LENGTH(a));
  prefix_sums(a, LENGTH(a));
  printf("prefix sums: %lld\n", (long long)weighted_sum(a, LENGTH(a)));
  printf("primes: %d\n", count_primes());
  printf("matrix: %lld\n", (long long)matrix_product());
  printf("paths: %d\n", longest_shortest_path());

  const char *text = "12 drummers, 11 pipers, 10 lords and 364 gifts in all";
  size_t n = strlen(text);
  printf("occurrences: %d\n", occurrences(text, n, "ers", 3));
  printf("edit distance: %d\n", edit_distance(text, n, "nine ladies", 11));
  printf("crc: %08x\n", crc32(text, n));
  printf("numbers: %d\n", sum_of_numbers(text, n));
}
