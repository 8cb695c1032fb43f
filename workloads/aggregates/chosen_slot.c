/* A store through a pointer to one of two locals. No alloca needs to stay.
 * Prints 7 1 0 9. */
int printf(const char *, ...);

void tally(int which, int amount) {
  int low = 0, high = 0, *slot;
  if (which) {
    high = 1;
    slot = &low;
  } else {
    slot = &high;
  }
  *slot = amount;
  printf("%d %d ", low, high);
}

int main(void) { tally(1, 7), tally(0, 9); }
