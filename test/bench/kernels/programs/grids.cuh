DEVICE int clamp(int i, int size) { return min(max(i, 0), size - 1); }

KERNEL life(const uint8_t *R board, int width, int height, uint8_t *R next) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x >= width || y >= height)
    return;
  int around = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      if ((dx || dy) && x + dx >= 0 && x + dx < width && y + dy >= 0 &&
          y + dy < height)
        around += board[(y + dy) * width + x + dx];
  next[y * width + x] =
      around == 3 || (around == 2 && board[y * width + x] == 1);
}

KERNEL median(const float *R image, int width, int height, float *R out) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x >= width || y >= height)
    return;
  float window[9];
  for (int k = 0; k < 9; k++)
    window[k] = image[clamp(y + k / 3 - 1, height) * width +
                      clamp(x + k % 3 - 1, width)];
  for (int i = 0; i < 5; i++)
    for (int j = i + 1; j < 9; j++)
      if (window[j] < window[i]) {
        float old = window[i];
        window[i] = window[j], window[j] = old;
      }
  out[y * width + x] = window[4];
}

KERNEL resize(const uchar4 *R image, int columns, int rows, uchar4 *R out,
              int width, float scale) {
  int x = GLOBAL(x), y = GLOBAL(y);
  float u = x * scale, v = y * scale;
  int left = u, top = v;
  float across = u - left, down = v - top;
  auto at = [&](int dx, int dy) {
    return image[clamp(top + dy, rows) * columns + clamp(left + dx, columns)];
  };
  auto mix = [](float a, float b, float t) { return a + (b - a) * t; };
  auto blend = [&](float a, float b, float c, float d) {
    return mix(mix(a, b, across), mix(c, d, across), down);
  };
  uchar4 a = at(0, 0), b = at(1, 0), c = at(0, 1), d = at(1, 1);
  out[y * width + x] =
      make_uchar4(blend(a.x, b.x, c.x, d.x), blend(a.y, b.y, c.y, d.y),
                  blend(a.z, b.z, c.z, d.z), blend(a.w, b.w, c.w, d.w));
}

KERNEL boltzmann(const float *R old, float *R next, int side, float rate) {
  constexpr int DX[] = {0, 1, 0, -1, 0, 1, -1, -1, 1},
                DY[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  int x = GLOBAL(x), y = GLOBAL(y);
  auto cell = [=](int q, int x, int y) {
    return (q * side + (y & (side - 1))) * side + (x & (side - 1));
  };
  float f[9], density = 0, u = 0, v = 0;
  for (int q = 0; q < 9; q++) {
    f[q] = old[cell(q, x - DX[q], y - DY[q])];
    density += f[q], u += f[q] * DX[q], v += f[q] * DY[q];
  }
  u /= density, v /= density;
  for (int q = 0; q < 9; q++) {
    float along = DX[q] * u + DY[q] * v, weight = q == 0  ? 4.f / 9
                                                  : q < 5 ? 1.f / 9
                                                          : 1.f / 36;
    float rest =
        weight * density *
        (1 + 3 * along + 4.5f * along * along - 1.5f * (u * u + v * v));
    next[cell(q, x, y)] = f[q] + rate * (rest - f[q]);
  }
}
