// Cycles with several entries: work that resumes, and states that are labels.

#include "gpu.h"

KERNEL resume_csv(Buffer text, Buffer states, Buffer fields, int chunk) {
  int at = THREAD * chunk, end = at + chunk, next = at, c;
  if (LOAD(states, THREAD))
    goto quoted;
plain:
  if (at == end) {
    STORE(states, THREAD, 0);
    return;
  }
  c = LOAD(text, at++);
  if (c == ',' || c == '\n')
    STORE(fields, next++, at);
  if (c != '"')
    goto plain;
quoted:
  if (at == end) {
    STORE(states, THREAD, 1);
    return;
  }
  c = LOAD(text, at++);
  if (c == '"')
    goto plain;
  if (c == '\\' && at < end)
    ++at;
  goto quoted;
}

KERNEL duff_copy(Buffer in, Buffer starts, Buffer out, int bias) {
  int at = LOAD(starts, THREAD), count = LOAD(starts, THREAD + 1) - at;
  if (count <= 0)
    return;
  int trips = (count + 3) / 4;
  switch (count & 3) {
  case 0:
    do {
      STORE(out, at, LOAD(in, at) + bias);
      ++at;
    case 3:
      STORE(out, at, LOAD(in, at) + bias);
      ++at;
    case 2:
      STORE(out, at, LOAD(in, at) + bias);
      ++at;
    case 1:
      STORE(out, at, LOAD(in, at) + bias);
      ++at;
    } while (--trips > 0);
  }
}

// A node has 4 words: key, first child, next sibling and parent.
KERNEL stackless_walk(Buffer nodes, Buffer cursors, Buffer keys, Buffer out,
                      int budget) {
  int cursor = LOAD(cursors, THREAD), node = cursor >> 1,
      key = LOAD(keys, THREAD), found = 0;
  if (cursor & 1)
    goto ascend;
descend:
  if (--budget < 0) {
    cursor = node << 1;
    goto save;
  }
  if (LOAD(nodes, 4 * node) <= key) {
    int child = LOAD(nodes, 4 * node + 1);
    if (child) {
      node = child;
      goto descend;
    }
    ++found;
  }
ascend:
  if (LOAD(nodes, 4 * node + 2)) {
    node = LOAD(nodes, 4 * node + 2);
    goto descend;
  }
  node = LOAD(nodes, 4 * node + 3);
  if (node && --budget >= 0)
    goto ascend;
  cursor = node << 1 | 1;
save:
  STORE(cursors, THREAD, cursor);
  STORE(out, THREAD, found);
}

KERNEL merge_runs(Buffer in, Buffer starts, Buffer out) {
  int i = LOAD(starts, 2 * THREAD), middle = LOAD(starts, 2 * THREAD + 1),
      end = LOAD(starts, 2 * THREAD + 2);
  int j = middle, next = i, a = LOAD(in, i), b = LOAD(in, j);
  if (b < a)
    goto right;
left:
  do {
    STORE(out, next++, a);
    if (++i == middle)
      goto rest;
    a = LOAD(in, i);
  } while (a <= b);
right:
  do {
    STORE(out, next++, b);
    if (++j == end)
      goto rest;
    b = LOAD(in, j);
  } while (b < a);
  goto left;
rest:
  while (i < middle)
    STORE(out, next++, LOAD(in, i++));
  while (j < end)
    STORE(out, next++, LOAD(in, j++));
}

KERNEL photon_walk(Buffer depths, Buffer tally, float thickness, float albedo) {
  unsigned state = hash(THREAD);
  float depth = LOAD_FLOAT(depths, THREAD), direction = 1, weight = 1;
  if (depth > 0)
    goto scatter;
  for (;;) {
    depth += direction * uniform(&state);
    if (depth < 0 || depth > thickness) {
      if (uniform(&state) > 0.04f)
        break;
      depth = depth < 0 ? 0 : thickness;
      direction = -direction;
      continue;
    }
  scatter:
    ATOMIC_ADD(tally, (int)depth, (int)(1024 * weight * (1 - albedo)));
    weight *= albedo;
    if (weight < 0.01f) {
      if (uniform(&state) > 0.1f)
        return;
      weight *= 10;
    }
    direction = 2 * uniform(&state) - 1;
  }
  STORE_FLOAT(depths, THREAD, weight);
}
