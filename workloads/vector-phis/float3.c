/* <3 x float> phi: Euler steps of the Lorenz system, a different formula per
 * lane. */
typedef float F3 __attribute__((ext_vector_type(3)));
void f(F3 *state, float dt, int n) {
  F3 p = *state;
#ifndef AFTER
  for (int i = 0; i < n; i++) {
    F3 d = {10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 2.5f * p.z};
    p += d * dt;
  }
#else /* one phi per lane */
  float x = p.x, y = p.y, z = p.z;
  for (int i = 0; i < n; i++) {
    float dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - 2.5f * z;
    x += dx * dt, y += dy * dt, z += dz * dt;
  }
  p = (F3){x, y, z};
#endif
  *state = p;
}
