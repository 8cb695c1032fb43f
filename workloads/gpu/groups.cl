// Lanes that work together, through barriers and subgroup operations.

#include "gpu.h"

KERNEL reduce_argmax(Buffer in, Buffer out, Shared values, Shared places,
                     int count, int size) {
  int best = -0x7fffffff, place = -1;
  for (int i = LANE; i < count; i += size) {
    int value = LOAD(in, GROUP_ID * count + i);
    if (value > best) {
      best = value;
      place = i;
    }
  }
  SHARED_STORE(values, LANE, best);
  SHARED_STORE(places, LANE, place);
  for (int stride = size / 2; stride > 0; stride /= 2) {
    BARRIER();
    if (LANE >= stride)
      continue;
    int other = SHARED_LOAD(values, LANE + stride);
    if (other > best ||
        (other == best && SHARED_LOAD(places, LANE + stride) < place)) {
      best = other;
      place = SHARED_LOAD(places, LANE + stride);
      SHARED_STORE(values, LANE, best);
      SHARED_STORE(places, LANE, place);
    }
  }
  if (LANE == 0)
    STORE(out, GROUP_ID, place);
}

KERNEL prefix_scan(Buffer data, Buffer sums, Shared tree, int count, int size,
                   int inclusive) {
  int own = THREAD < count ? LOAD(data, THREAD) : 0;
  SHARED_STORE(tree, LANE, own);
  for (int step = 1; step < size; step *= 2) {
    BARRIER();
    int i = (LANE + 1) * 2 * step - 1;
    if (i < size)
      SHARED_STORE(tree, i, SHARED_LOAD(tree, i) + SHARED_LOAD(tree, i - step));
  }
  if (LANE == 0) {
    STORE(sums, GROUP_ID, SHARED_LOAD(tree, size - 1));
    SHARED_STORE(tree, size - 1, 0);
  }
  for (int step = size / 2; step > 0; step /= 2) {
    BARRIER();
    int i = (LANE + 1) * 2 * step - 1;
    if (i < size) {
      int left = SHARED_LOAD(tree, i - step), right = SHARED_LOAD(tree, i);
      SHARED_STORE(tree, i - step, right);
      SHARED_STORE(tree, i, left + right);
    }
  }
  BARRIER();
  if (THREAD < count)
    STORE(data, THREAD, SHARED_LOAD(tree, LANE) + (inclusive ? own : 0));
}

KERNEL bitonic_sort(Buffer data, Shared keys, int count, int size) {
  SHARED_STORE(keys, LANE, THREAD < count ? LOAD(data, THREAD) : 0x7fffffff);
  for (int run = 2; run <= size; run *= 2)
    for (int step = run / 2; step > 0; step /= 2) {
      BARRIER();
      int partner = LANE ^ step;
      if (partner < LANE)
        continue;
      int a = SHARED_LOAD(keys, LANE), b = SHARED_LOAD(keys, partner);
      if (LANE & run ? a < b : a > b) {
        SHARED_STORE(keys, LANE, b);
        SHARED_STORE(keys, partner, a);
      }
    }
  BARRIER();
  if (THREAD < count)
    STORE(data, THREAD, SHARED_LOAD(keys, LANE));
}

KERNEL relax_labels(Buffer image, Buffer out, Shared labels, Shared changed,
                    int rounds) {
  int colour = LOAD(image, THREAD), label = LANE;
  SHARED_STORE(labels, LANE, label);
  for (int round = 0; round < rounds; ++round) {
    if (LANE == 0)
      SHARED_STORE(changed, 0, 0);
    BARRIER();
    int least = label;
    if (colour) {
      if (LANE % 8 && LOAD(image, THREAD - 1) == colour)
        least = MIN(least, SHARED_LOAD(labels, LANE - 1));
      if (LANE >= 8 && LOAD(image, THREAD - 8) == colour)
        least = MIN(least, SHARED_LOAD(labels, LANE - 8));
    }
    BARRIER();
    if (least < label) {
      SHARED_STORE(labels, LANE, label = least);
      SHARED_STORE(changed, 0, 1);
    }
    BARRIER();
    if (!SHARED_LOAD(changed, 0))
      break;
    BARRIER();
  }
  STORE(out, THREAD, label);
}

KERNEL blend_tiles(Buffer splats, Buffer ranges, Buffer out, Shared tile) {
  int end = LOAD(ranges, GROUP_ID + 1);
  float colour = 0, clear = 1;
  bool done = false;
  for (int base = LOAD(ranges, GROUP_ID); base < end; base += GROUP) {
    BARRIER();
    if (base + LANE < end)
      SHARED_STORE(tile, LANE, LOAD(splats, base + LANE));
    BARRIER();
    for (int i = 0; !done && i < MIN(GROUP, end - base); ++i) {
      int splat = SHARED_LOAD(tile, i);
      int dx = (splat & 255) - LANE % 8, dy = (splat >> 8 & 255) - LANE / 8;
      if (dx * dx + dy * dy > 16)
        continue;
      float alpha = (splat >> 16 & 255) / (256.0f + 64 * (dx * dx + dy * dy));
      if (alpha < 0.004f)
        continue;
      if (clear * (1 - alpha) < 1e-4f) {
        done = true;
        continue;
      }
      colour += clear * alpha * (splat >> 24);
      clear *= 1 - alpha;
    }
  }
  STORE_FLOAT(out, THREAD, colour);
}

KERNEL waterfall(Buffer materials, Buffer table, Buffer out, int count) {
  if (THREAD >= count)
    return;
  int own = LOAD(materials, THREAD), shade = 0;
  for (bool waiting = own >= 0; ANY(waiting);) {
    if (!waiting)
      continue;
    int chosen = FIRST_LANE(own);
    if (chosen != own)
      continue;
    int layers = LOAD(table, 8 * chosen);
    for (int i = 1; i <= layers; ++i)
      shade = shade / 2 + LOAD(table, 8 * chosen + i) * LANE;
    waiting = false;
  }
  STORE(out, THREAD, shade);
}

KERNEL packet_query(Buffer points, Buffer nodes, Buffer out, int radius) {
  STACK(stack);
  int point = LOAD(points, THREAD), top = 0, node = 0, found = 0;
  for (;;) {
    int split = LOAD(nodes, 2 * node), child = LOAD(nodes, 2 * node + 1);
    bool left = point - radius <= split, right = point + radius >= split;
    if (left && right)
      ++found;
    if (child) {
      if (ANY(left)) {
        if (ANY(right))
          STACK_STORE(stack, top++, child + 1);
        node = child;
      } else
        node = child + 1;
      continue;
    }
    if (top == 0 || !ANY(found < 8))
      break;
    node = FIRST_LANE(STACK_LOAD(stack, --top));
  }
  STORE(out, THREAD, found);
}

KERNEL work_queue(Buffer counter, Buffer in, Buffer out, Shared batch,
                  int count, int limit) {
  for (;;) {
    if (LANE == 0)
      SHARED_STORE(batch, 0, ATOMIC_ADD(counter, 0, GROUP));
    BARRIER();
    int base = SHARED_LOAD(batch, 0);
    BARRIER();
    if (base >= count)
      return;
    if (base + LANE >= count)
      continue;
    unsigned n = LOAD(in, base + LANE);
    int steps = 0;
    while (n != 1) {
      if (++steps > limit || n > 0x55555554) {
        steps = -1;
        break;
      }
      n = n & 1 ? 3 * n + 1 : n / 2;
    }
    STORE(out, base + LANE, steps);
  }
}
