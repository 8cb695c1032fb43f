// Once the source pixel is hoisted, each trip is one vector. That pays for a loop of three trips.
// RUN: %clang --target=x86_64-linux-gnu -O2 -S -emit-llvm %s -o - | FileCheck %s

// CHECK:     icmp {{s[gl]t}} i64 %{{.*}}, {{[23]}}{{$}}
// CHECK:     load <4 x float>
// CHECK-NOT: shufflevector <16 x float>
// CHECK:     store <4 x float>
void spread(float *row, const float *pixel, const float *weights, long count) {
  for (long at = 0; at < count; at++) {
    float weight = weights[at];
    for (int channel = 0; channel < 4; channel++)
      row[4 * at + channel] += pixel[channel] * weight;
  }
}
