// A split that shortens a recurrence but adds instructions is not made.
// RUN: %clang --target=x86_64-linux-gnu -O2 -Rpass=ssa-scalarize-phis -Rpass-missed=ssa-scalarize-phis \
// RUN:   -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not='remark: split'
// CHECK: vector phi not split: it would not pay

typedef struct {
  double x, y;
} Pair;

void orbit(Pair *state, int n) {
  Pair at = state[0], speed = state[1];
  for (int i = 0; i < n; i++) {
    double square = at.x * at.x + at.y * at.y + 1;
    speed.x -= at.x / square * 0.01, speed.y -= at.y / square * 0.01;
    at.x += speed.x * 0.01, at.y += speed.y * 0.01;
  }
  state[0] = at, state[1] = speed;
}
