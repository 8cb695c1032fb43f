// Ray traversal, marching and sampling.

#include "gpu.h"

typedef struct {
  float x, y, z, dx, dy, dz;
} Ray;

HELPER Ray load_ray(Buffer rays, int i) {
  return (Ray){LOAD_FLOAT(rays, 6 * i),     LOAD_FLOAT(rays, 6 * i + 1),
               LOAD_FLOAT(rays, 6 * i + 2), LOAD_FLOAT(rays, 6 * i + 3),
               LOAD_FLOAT(rays, 6 * i + 4), LOAD_FLOAT(rays, 6 * i + 5)};
}

// A node has 8 words: the box, the first child or sphere, and a count of
// spheres.
HELPER bool hits_box(Buffer nodes, int node, Ray r, float limit) {
  float x0 = (LOAD_FLOAT(nodes, 8 * node) - r.x) / r.dx,
        x1 = (LOAD_FLOAT(nodes, 8 * node + 3) - r.x) / r.dx;
  float y0 = (LOAD_FLOAT(nodes, 8 * node + 1) - r.y) / r.dy,
        y1 = (LOAD_FLOAT(nodes, 8 * node + 4) - r.y) / r.dy;
  float z0 = (LOAD_FLOAT(nodes, 8 * node + 2) - r.z) / r.dz,
        z1 = (LOAD_FLOAT(nodes, 8 * node + 5) - r.z) / r.dz;
  float near = MAX(MAX(MIN(x0, x1), MIN(y0, y1)), MIN(z0, z1));
  float far = MIN(MIN(MAX(x0, x1), MAX(y0, y1)), MAX(z0, z1));
  return near <= far && far > 0 && near < limit;
}

// The distance along the ray, or a negative number.
HELPER float hit_sphere(Buffer spheres, int i, Ray r) {
  float x = LOAD_FLOAT(spheres, 4 * i) - r.x,
        y = LOAD_FLOAT(spheres, 4 * i + 1) - r.y,
        z = LOAD_FLOAT(spheres, 4 * i + 2) - r.z;
  float along = x * r.dx + y * r.dy + z * r.dz;
  if (along < 0)
    return -1;
  float inside =
      LOAD_FLOAT(spheres, 4 * i + 3) - (x * x + y * y + z * z - along * along);
  if (inside < 0)
    return -1;
  return along - SQRT(inside);
}

KERNEL bvh_closest(Buffer rays, Buffer nodes, Buffer spheres, Buffer out,
                   int count) {
  if (THREAD >= count)
    return;
  Ray ray = load_ray(rays, THREAD);
  STACK(stack);
  int top = 0, node = 0, best = -1;
  float limit = 1e30f;
  for (;;) {
    if (hits_box(nodes, node, ray, limit)) {
      int first = LOAD(nodes, 8 * node + 6), size = LOAD(nodes, 8 * node + 7);
      if (size == 0) {
        STACK_STORE(stack, top++, first + 1);
        node = first;
        continue;
      }
      for (int i = first; i < first + size; ++i) {
        float t = hit_sphere(spheres, i, ray);
        if (t > 0 && t < limit) {
          limit = t;
          best = i;
        }
      }
    }
    if (top == 0)
      break;
    node = STACK_LOAD(stack, --top);
  }
  STORE(out, 2 * THREAD, best);
  STORE_FLOAT(out, 2 * THREAD + 1, limit);
}

KERNEL bvh_shadow(Buffer rays, Buffer nodes, Buffer spheres, Buffer out,
                  float limit) {
  Ray ray = load_ray(rays, THREAD);
  STACK(stack);
  int top = 0;
  STACK_STORE(stack, top++, 0);
  while (top > 0) {
    int node = STACK_LOAD(stack, --top);
    if (!hits_box(nodes, node, ray, limit))
      continue;
    int first = LOAD(nodes, 8 * node + 6), size = LOAD(nodes, 8 * node + 7);
    if (size == 0) {
      if (top + 2 > STACK_SIZE) {
        STORE(out, THREAD, -1);
        return;
      }
      STACK_STORE(stack, top++, first);
      STACK_STORE(stack, top++, first + 1);
    }
    for (int i = first; i < first + size; ++i) {
      float t = hit_sphere(spheres, i, ray);
      if (t > 0 && t < limit) {
        STORE(out, THREAD, 1);
        return;
      }
    }
  }
  STORE(out, THREAD, 0);
}

KERNEL grid_walk(Buffer rays, Buffer voxels, Buffer out, int side) {
  Ray r = load_ray(rays, THREAD);
  int x = r.x, y = r.y, z = r.z, face = 0;
  int sx = r.dx < 0 ? -1 : 1, sy = r.dy < 0 ? -1 : 1, sz = r.dz < 0 ? -1 : 1;
  float dx = ABS(1 / r.dx), dy = ABS(1 / r.dy), dz = ABS(1 / r.dz);
  float tx = (x + (sx > 0) - r.x) / r.dx, ty = (y + (sy > 0) - r.y) / r.dy,
        tz = (z + (sz > 0) - r.z) / r.dz;
  for (;;) {
    int voxel = LOAD(voxels, (z * side + y) * side + x);
    if (voxel) {
      STORE(out, THREAD, voxel << 2 | face);
      return;
    }
    if (tx < ty && tx < tz) {
      x += sx;
      if (x < 0 || x >= side)
        break;
      tx += dx;
      face = 1;
    } else if (ty < tz) {
      y += sy;
      if (y < 0 || y >= side)
        break;
      ty += dy;
      face = 2;
    } else {
      z += sz;
      if (z < 0 || z >= side)
        break;
      tz += dz;
      face = 3;
    }
  }
  STORE(out, THREAD, 0);
}

KERNEL sphere_trace(Buffer rays, Buffer shapes, Buffer out, int count,
                    int steps) {
  Ray r = load_ray(rays, THREAD);
  float t = 0, shade = 0;
  for (int step = 0; step < steps; ++step) {
    float x = r.x + t * r.dx, y = r.y + t * r.dy, z = r.z + t * r.dz,
          nearest = 1e30f;
    for (int i = 0; i < count; ++i) {
      float size = LOAD_FLOAT(shapes, 2 * i + 1), distance;
      switch (LOAD(shapes, 2 * i)) {
      case 0:
        distance = SQRT(x * x + y * y + z * z) - size;
        break;
      case 1:
        distance = MAX(ABS(x), MAX(ABS(y), ABS(z))) - size;
        break;
      case 2:
        distance = y + size;
        break;
      default:
        continue;
      }
      nearest = MIN(nearest, distance);
    }
    if (nearest < 1e-3f * t) {
      shade = 1 - (float)step / steps;
      break;
    }
    t += nearest;
    if (t > 100)
      break;
  }
  STORE_FLOAT(out, THREAD, shade);
}

KERNEL volume_march(Buffer rays, Buffer density, Buffer occupied, Buffer out,
                    int side, int lit) {
  Ray r = load_ray(rays, THREAD);
  float colour = 0, clear = 1;
  for (float t = 0; t < side; t += 0.5f) {
    unsigned x = r.x + t * r.dx, y = r.y + t * r.dy, z = r.z + t * r.dz;
    if (x >= side || y >= side || z >= side)
      break;
    int cell = (z * side + y) * side + x;
    if (!LOAD(occupied, cell >> 6)) {
      t += 3.5f;
      continue;
    }
    float here = LOAD_FLOAT(density, cell), light = 1;
    if (here < 0.01f)
      continue;
    if (lit)
      for (int up = 1; y + up < side && light > 0.05f; ++up)
        light *= 1 - LOAD_FLOAT(density, cell + up * side);
    colour += clear * here * light;
    clear *= 1 - here;
    if (clear < 0.01f)
      break;
  }
  STORE_FLOAT(out, THREAD, colour);
}

KERNEL path_trace(Buffer rays, Buffer spheres, Buffer materials, Buffer out,
                  int count, int bounces) {
  Ray r = load_ray(rays, THREAD);
  unsigned state = hash(THREAD);
  float weight = 1, light = 0;
  for (int bounce = 0; bounce < bounces; ++bounce) {
    int best = -1;
    float limit = 1e30f;
    for (int i = 0; i < count; ++i) {
      float t = hit_sphere(spheres, i, r);
      if (t > 1e-3f && t < limit) {
        limit = t;
        best = i;
      }
    }
    if (best < 0) {
      light += weight * (0.5f + 0.5f * r.dy);
      break;
    }
    r.x += limit * r.dx;
    r.y += limit * r.dy;
    r.z += limit * r.dz;
    switch (LOAD(materials, 2 * best)) {
    case 0:
      light += weight * LOAD_FLOAT(materials, 2 * best + 1);
      goto done;
    case 1:
      r.dy = -r.dy;
      break;
    case 2:
      if (uniform(&state) < 0.9f)
        continue;
      // Frosted glass scatters the rest.
    default:
      r.dx = 2 * uniform(&state) - 1;
      r.dz = 2 * uniform(&state) - 1;
      weight *= LOAD_FLOAT(materials, 2 * best + 1);
    }
    if (bounce > 2) {
      if (uniform(&state) > weight)
        break;
      weight = 1;
    }
  }
done:
  STORE_FLOAT(out, THREAD, light);
}

KERNEL mandelbrot(Buffer out, int width, int limit, float scale, int smooth) {
  float cx = THREAD % width * scale - 2, cy = THREAD / width * scale - 1;
  if ((cx + 1) * (cx + 1) + cy * cy < 0.0625f) {
    STORE_FLOAT(out, THREAD, limit);
    return;
  }
  float x = 0, y = 0, old_x = 0, old_y = 0;
  int i;
  for (i = 0; i < limit && x * x + y * y < 4; ++i) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    if (x == old_x && y == old_y) {
      i = limit;
      break;
    }
    if (i % 16 == 0) {
      old_x = x;
      old_y = y;
    }
  }
  float value = i;
  if (smooth && i < limit)
    value += 4 / (x * x + y * y);
  STORE_FLOAT(out, THREAD, value);
}

KERNEL rejection_sample(Buffer density, Buffer out, int samples, int tries) {
  unsigned state = hash(THREAD);
  for (int i = 0; i < samples; ++i) {
    float x, y;
    for (int attempt = 0;; ++attempt) {
      if (attempt == tries) {
        STORE(out, THREAD * samples + i, -1);
        return;
      }
      do {
        x = 2 * uniform(&state) - 1;
        y = 2 * uniform(&state) - 1;
      } while (x * x + y * y > 1);
      float u = uniform(&state);
      if (u < 0.1f ||
          u < LOAD_FLOAT(density, (int)(32 * y + 32) * 64 + (int)(32 * x + 32)))
        break;
    }
    STORE_FLOAT(out, THREAD * samples + i, x * y);
  }
}
