/* No loop: both arms build a <4 x i64> from scalars and the join takes it
 * apart. */
typedef long L4 __attribute__((ext_vector_type(4)));
long f(volatile long *port, long a, long b, long c, int mode) {
#ifndef AFTER
  L4 v;
  if (mode)
    v = (L4){*port, a, b, c};
  else {
    *port = a;
    v = (L4){c, b + 1, *port, a};
  }
  return (v.x * v.y) ^ (v.z * v.w);
#else /* one phi per lane */
  long x, y, z, w;
  if (mode)
    x = *port, y = a, z = b, w = c;
  else {
    *port = a;
    x = c, y = b + 1, z = *port, w = a;
  }
  return (x * y) ^ (z * w);
#endif
}
