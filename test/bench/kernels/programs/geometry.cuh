struct alignas(16) Node {
  float3 low;
  int first;
  float3 high;
  int count;
};
struct alignas(16) Sphere {
  float3 centre;
  float radius;
};
struct Ray {
  float3 origin, direction;
};

KERNEL bvh(const Node *R nodes, const Sphere *R spheres, const Ray *R rays,
           int n, float *R depth) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Ray ray = rays[i];
  float3 inverse = {1 / ray.direction.x, 1 / ray.direction.y,
                    1 / ray.direction.z};
  float nearest = FLT_MAX;
  int stack[32], top = 0;
  stack[top++] = 0;
  while (top > 0) {
    Node node = nodes[stack[--top]];
    float3 a = (node.low - ray.origin) * inverse,
           b = (node.high - ray.origin) * inverse;
    float enter = fmaxf(
        fmaxf(fmaxf(fminf(a.x, b.x), fminf(a.y, b.y)), fminf(a.z, b.z)), 0);
    float leave =
        fminf(fminf(fminf(fmaxf(a.x, b.x), fmaxf(a.y, b.y)), fmaxf(a.z, b.z)),
              nearest);
    if (!(enter <= leave))
      continue;
    if (node.count == 0) {
      stack[top++] = node.first + 1;
      stack[top++] = node.first;
    } else {
      for (int k = 0; k < node.count; k++) {
        Sphere s = spheres[node.first + k];
        float3 to = s.centre - ray.origin;
        float along = dot(to, ray.direction);
        float3 off = to - ray.direction * along;
        float inside = s.radius * s.radius - dot(off, off);
        if (inside >= 0) {
          float t = along - sqrtf(inside);
          if (t > 0 && t < nearest)
            nearest = t;
        }
      }
    }
  }
  depth[i] = nearest < FLT_MAX ? nearest : -1;
}

struct Pair {
  float x, y;
};

KERNEL circles(const Pair *R circles, int n, float *R out) {
  int i = GLOBAL(x);
  float x = i * 1e-6f, best = 100;
  for (int k = 0; k < n; k++) {
    Pair c = circles[k];
    float d = c.y * c.y - (x - c.x) * (x - c.x);
    if (d >= 0) {
      float t = 10 - sqrtf(d);
      if (t > 1e-3f && t < best)
        best = t;
    }
  }
  out[i] = best;
}

KERNEL polygon(const Pair *R corners, int count, const Pair *R points, int n,
               unsigned *R inside) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Pair p = points[i];
  unsigned crossings = 0;
  for (int k = 0; k + 1 < count; k++) {
    Pair a = corners[k], b = corners[k + 1];
    if ((a.y > p.y) != (b.y > p.y) &&
        p.x < (b.x - a.x) * (p.y - a.y) / (b.y - a.y) + a.x)
      crossings++;
  }
  inside[i] = crossings % 2;
}
