/* Control: every lane is live and every operation is lane-wise. Do not split.
 */
typedef float F3 __attribute__((ext_vector_type(3)));
void f(F3 *out, const F3 *p, int n) {
  F3 acc = 0;
  for (int i = 0; i < n; i++)
    acc = acc * 0.75f + p[i];
  *out = acc;
}
