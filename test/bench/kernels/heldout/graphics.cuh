// Splats and triangles.

struct Gaussian {
  float4 rotation;
  float3 centre, scale, colour, sheen;
};

struct Splat {
  float x, y, depth, radius;
  float3 conic, colour;
};

struct Camera {
  float3 columns[3], position;
  float focal, near, spread;

  __device__ float3 turn(float3 v) const {
    return columns[0] * v.x + columns[1] * v.y + columns[2] * v.z;
  }
};

constexpr float BLUR = 0.3f;

DEVICE Splat project(const Camera &camera, const Gaussian &gaussian) {
  float3 ray = gaussian.centre - camera.position, seen = camera.turn(ray);
  if (seen.z < camera.near ||
      fmaxf(fabsf(seen.x), fabsf(seen.y)) > camera.spread * seen.z)
    return {};
  float sx = seen.x / seen.z, sy = seen.y / seen.z,
        zoom = camera.focal / seen.z;
  auto [x, y, z, w] = gaussian.rotation;
  float3 u = camera.turn(
      {1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)});
  float3 v = camera.turn(
      {2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)});
  float3 t = camera.turn(
      {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)});
  float3 s = gaussian.scale * zoom;
  float3 across = {(u.x - u.z * sx) * s.x, (v.x - v.z * sx) * s.y,
                   (t.x - t.z * sx) * s.z};
  float3 down = {(u.y - u.z * sy) * s.x, (v.y - v.z * sy) * s.y,
                 (t.y - t.z * sy) * s.z};
  float a = dot(across, across) + BLUR, b = dot(across, down),
        c = dot(down, down) + BLUR;
  float widest = 0.5f * (a + c) + sqrtf(0.25f * (a - c) * (a - c) + b * b);
  float shine = dot(gaussian.sheen, ray * (1 / sqrtf(dot(ray, ray))));
  float3 conic = float3{c, -b, a} * (1 / (a * c - b * b));
  float3 colour = {fmaxf(gaussian.colour.x + shine, 0),
                   fmaxf(gaussian.colour.y + shine, 0),
                   fmaxf(gaussian.colour.z + shine, 0)};
  return {sx * camera.focal,
          sy * camera.focal,
          seen.z,
          3 * sqrtf(widest),
          conic,
          colour};
}

// The ellipses that Gaussians make on the screen.
KERNEL project_splats(const Gaussian *R gaussians, Camera camera,
                      Splat *R splats, int n) {
  int i = GLOBAL(x);
  if (i < n)
    splats[i] = project(camera, gaussians[i]);
}

constexpr int BIN = 16, SUBPIXELS = 16;

struct Point {
  int x, y;
};

struct Triangle {
  Point a, b, c;
  int depth;
  Point gradient;
};

DEVICE bool is_left_of(Point p, Point from, Point to) {
  return (to.x - from.x) * (p.y - from.y) >= (to.y - from.y) * (p.x - from.x);
}

// The nearest triangle at each pixel, among those that were binned to its tile.
KERNEL rasterize(const Triangle *R triangles, const int *R offsets,
                 const int *R binned, int *R visible, int width, int height) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x >= width || y >= height)
    return;
  int bin = y / BIN * ((width + BIN - 1) / BIN) + x / BIN;
  Point p = {x * SUBPIXELS + SUBPIXELS / 2, y * SUBPIXELS + SUBPIXELS / 2};
  int nearest = INT_MAX, winner = -1;
  for (int k = offsets[bin], end = offsets[bin + 1]; k < end; k++) {
    int id = binned[k];
    const Triangle &t = triangles[id];
    if (is_left_of(p, t.a, t.b) && is_left_of(p, t.b, t.c) &&
        is_left_of(p, t.c, t.a)) {
      int depth =
          t.depth + t.gradient.x * (p.x - t.a.x) + t.gradient.y * (p.y - t.a.y);
      if (depth < nearest) {
        nearest = depth;
        winner = id;
      }
    }
  }
  visible[y * width + x] = winner;
}
