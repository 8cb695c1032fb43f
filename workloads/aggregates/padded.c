/* Fields whose bits do not fill their bytes, copied whole round a loop. No
 * alloca needs to stay in sum. Prints 4950. */
int printf(const char *, ...);

typedef struct {
  _BitInt(70) total;
  _Bool seen;
  unsigned small : 3;
} State;

long sum(int n) {
  State now = {0};
  for (int i = 0; i < n; i++) {
    State before = now;
    now.total = before.total + i;
    now.seen = !before.seen;
    now.small = before.small + 1;
  }
  return now.total;
}

int main(void) { printf("%ld\n", sum(100)); }
