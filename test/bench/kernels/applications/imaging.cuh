KERNEL backproject(const float *R sinogram, int detectors,
                   const float2 *R angles, int views, int side,
                   float *R image) {
  int column = GLOBAL(x), row = GLOBAL(y);
  if (column >= side || row >= side)
    return;
  float x = column - (side - 1) / 2.f, y = row - (side - 1) / 2.f;
  float middle = (detectors - 1) / 2.f, total = 0;
  for (int k = 0; k < views; k++) {
    float2 angle = angles[k];
    float at = x * angle.x + y * angle.y + middle, whole = floorf(at);
    int bin = whole;
    if (bin < 0 || bin + 1 >= detectors)
      continue;
    float left = sinogram[k * detectors + bin],
          right = sinogram[k * detectors + bin + 1];
    total += left + (right - left) * (at - whole);
  }
  image[row * side + column] = total * 3.14159265f / views;
}

KERNEL stereo(const uint8_t *R left, const uint8_t *R right, int width,
              int height, int farthest, uint8_t *R out) {
  constexpr int RADIUS = 3;
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x < RADIUS || x >= width - RADIUS || y < RADIUS || y >= height - RADIUS)
    return;
  int limit = min(farthest, x - RADIUS), best = 0, least = INT32_MAX;
  for (int shift = 0; shift <= limit; shift++) {
    int cost = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++)
      for (int dx = -RADIUS; dx <= RADIUS; dx++) {
        int at = (y + dy) * width + x + dx;
        cost += abs(left[at] - right[at - shift]);
      }
    if (cost < least)
      least = cost, best = shift;
  }
  out[y * width + x] = best;
}
