// Tables, graphs and searches with early exits.

#include "gpu.h"

#define EMPTY (-1)
#define DELETED (-2)

KERNEL hash_insert(Buffer keys, Buffer table, Buffer counts, Buffer failures,
                   int mask, int probes) {
  int key = LOAD(keys, THREAD);
  if (key < 0)
    return;
  int slot = hash(key) & mask;
  for (int probe = 1; probe <= probes; ++probe) {
    int found = LOAD(table, slot);
    if (found == EMPTY)
      found = COMPARE_SWAP(table, slot, EMPTY, key);
    if (found == EMPTY || found == key) {
      ATOMIC_ADD(counts, slot, 1);
      return;
    }
    slot = (slot + probe) & mask;
  }
  int place = ATOMIC_ADD(failures, 0, 1);
  STORE(failures, place + 1, key);
}

KERNEL bucket_lookup(Buffer keys, Buffer table, Buffer out, int mask,
                     int width) {
  int key = LOAD(keys, THREAD), value = EMPTY;
  int bucket = hash(key) & mask;
  for (int probe = 0; probe <= mask; ++probe) {
    for (int i = 0; i < width; ++i) {
      int slot = 2 * (bucket * width + i), found = LOAD(table, slot);
      if (found == DELETED)
        continue;
      if (found == EMPTY)
        goto done;
      if (found == key) {
        value = LOAD(table, slot + 1);
        goto done;
      }
    }
    bucket = (bucket + 1) & mask;
  }
done:
  STORE(out, THREAD, value);
}

KERNEL binary_search(Buffer keys, Buffer sorted, Buffer out, int queries,
                     int count, int leftmost) {
  if (THREAD >= queries)
    return;
  int key = LOAD(keys, THREAD), low = 0, high = count - 1;
  while (low <= high) {
    int middle = (low + high) >> 1, item = LOAD(sorted, middle);
    if (item == key) {
      if (leftmost)
        while (middle > low && LOAD(sorted, middle - 1) == key)
          --middle;
      STORE(out, THREAD, middle);
      return;
    }
    if (item < key)
      low = middle + 1;
    else
      high = middle - 1;
  }
  STORE(out, THREAD, ~low);
}

KERNEL horspool(Buffer text, Buffer pattern, Buffer shifts, Buffer out,
                int chunk, int length, int fold) {
  int at = THREAD * chunk, end = at + chunk;
  while (at < end) {
    int i = length - 1;
    for (; i >= 0; --i) {
      int c = LOAD(text, at + i), wanted = LOAD(pattern, i);
      if (wanted == '?')
        continue;
      if (fold && c >= 'A' && c <= 'Z')
        c += 'a' - 'A';
      if (c != wanted)
        break;
    }
    if (i < 0) {
      STORE(out, THREAD, at);
      return;
    }
    at += LOAD(shifts, LOAD(text, at + length - 1));
  }
  STORE(out, THREAD, -1);
}

KERNEL glob_match(Buffer text, Buffer starts, Buffer pattern, Buffer out) {
  int at = LOAD(starts, THREAD), end = LOAD(starts, THREAD + 1);
  int p = 0, star = -1, resume = 0;
  while (at < end) {
    int wanted = LOAD(pattern, p);
    if (wanted == '*') {
      star = p++;
      resume = at;
    } else if (wanted == '?' || wanted == LOAD(text, at)) {
      ++p;
      ++at;
    } else if (star >= 0) {
      p = star + 1;
      at = ++resume;
    } else {
      STORE(out, THREAD, 0);
      return;
    }
  }
  while (LOAD(pattern, p) == '*')
    ++p;
  STORE(out, THREAD, LOAD(pattern, p) == 0);
}

HELPER int root_of(Buffer parents, int node) {
  for (int parent; (parent = LOAD(parents, node)) != node; node = parent) {
    int above = LOAD(parents, parent);
    if (above != parent)
      STORE(parents, node, above);
  }
  return node;
}

KERNEL union_find(Buffer edges, Buffer parents, int count, int stride) {
  for (int edge = THREAD; edge < count; edge += stride) {
    int a = LOAD(edges, 2 * edge), b = LOAD(edges, 2 * edge + 1);
    for (;;) {
      a = root_of(parents, a);
      b = root_of(parents, b);
      if (a == b)
        break;
      int low = MIN(a, b), high = MAX(a, b);
      if (COMPARE_SWAP(parents, high, high, low) == high)
        break;
    }
  }
}

KERNEL sparse_rows(Buffer starts, Buffer columns, Buffer values, Buffer x,
                   Buffer y, int rows, int lower, float beta) {
  int row = THREAD;
  if (row >= rows)
    return;
  float sum = 0;
  for (int i = LOAD(starts, row); i < LOAD(starts, row + 1); ++i) {
    int column = LOAD(columns, i);
    if (column < 0)
      continue;
    if (lower && column > row)
      break;
    sum += LOAD_FLOAT(values, i) * LOAD_FLOAT(x, column);
  }
  if (beta != 0)
    sum += beta * LOAD_FLOAT(y, row);
  STORE_FLOAT(y, row, sum);
}

KERNEL count_triangles(Buffer starts, Buffer neighbours, Buffer total,
                       int nodes) {
  int u = THREAD, found = 0;
  if (u >= nodes)
    return;
  int begin = LOAD(starts, u), end = LOAD(starts, u + 1);
  for (int edge = begin; edge < end; ++edge) {
    int v = LOAD(neighbours, edge);
    if (v >= u)
      break;
    int i = begin, j = LOAD(starts, v), last = LOAD(starts, v + 1);
    while (i < edge && j < last) {
      int a = LOAD(neighbours, i), b = LOAD(neighbours, j);
      if (b >= v)
        break;
      if (a < b)
        ++i;
      else if (b < a)
        ++j;
      else {
        ++found;
        ++i;
        ++j;
      }
    }
  }
  if (found)
    ATOMIC_ADD(total, 0, found);
}

KERNEL breadth_first(Buffer starts, Buffer neighbours, Buffer levels,
                     Buffer queue, int level, int bottom_up) {
  int node = THREAD, own = LOAD(levels, node);
  int begin = LOAD(starts, node), end = LOAD(starts, node + 1);
  if (bottom_up) {
    if (own != EMPTY)
      return;
    for (int i = begin; i < end; ++i)
      if (LOAD(levels, LOAD(neighbours, i)) == level) {
        STORE(levels, node, level + 1);
        break;
      }
  } else if (own == level) {
    for (int i = begin; i < end; ++i) {
      int next = LOAD(neighbours, i);
      if (LOAD(levels, next) == EMPTY &&
          COMPARE_SWAP(levels, next, EMPTY, level + 1) == EMPTY) {
        int place = ATOMIC_ADD(queue, 0, 1);
        STORE(queue, place + 1, next);
      }
    }
  }
}

KERNEL cell_neighbours(Buffer points, Buffer cells, Buffer out, int side,
                       int most, float radius) {
  float x = LOAD_FLOAT(points, 2 * THREAD),
        y = LOAD_FLOAT(points, 2 * THREAD + 1);
  int found = 0;
  for (int row = (int)(y - radius); row <= (int)(y + radius); ++row) {
    if (row < 0 || row >= side)
      continue;
    for (int column = (int)(x - radius); column <= (int)(x + radius);
         ++column) {
      if (column < 0 || column >= side)
        continue;
      int cell = row * side + column;
      for (int i = LOAD(cells, cell); i < LOAD(cells, cell + 1); ++i) {
        if (i == THREAD)
          continue;
        float dx = LOAD_FLOAT(points, 2 * i) - x,
              dy = LOAD_FLOAT(points, 2 * i + 1) - y;
        if (dx * dx + dy * dy > radius * radius)
          continue;
        STORE(out, THREAD * (most + 1) + ++found, i);
        if (found == most)
          goto full;
      }
    }
  }
full:
  STORE(out, THREAD * (most + 1), found);
}
