DEVICE int to_565(const int colour[3]) {
  return colour[0] >> 3 << 11 | colour[1] >> 2 << 5 | colour[2] >> 3;
}

DEVICE void from_565(int packed, int colour[3]) {
  int red = packed >> 11, green = packed >> 5 & 63, blue = packed & 31;
  colour[0] = red << 3 | red >> 2;
  colour[1] = green << 2 | green >> 4;
  colour[2] = blue << 3 | blue >> 2;
}

struct Tile {
  uint16_t ends[2];
  uint32_t choices;
};

KERNEL texture_compression(const uchar4 *R pixels, int width, int height,
                           Tile *R tiles) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x >= width / 4 || y >= height / 4)
    return;
  int colours[16][3], low[3] = {255, 255, 255}, high[3] = {};
  for (int k = 0; k < 16; k++) {
    uchar4 pixel = pixels[(4 * y + k / 4) * width + 4 * x + k % 4];
    colours[k][0] = pixel.x;
    colours[k][1] = pixel.y;
    colours[k][2] = pixel.z;
    for (int c = 0; c < 3; c++) {
      low[c] = min(low[c], colours[k][c]);
      high[c] = max(high[c], colours[k][c]);
    }
  }
  for (int c = 0; c < 3; c++) {
    int inset = (high[c] - low[c]) / 16;
    low[c] += inset;
    high[c] -= inset;
  }
  uint16_t first = to_565(high), last = to_565(low);
  int palette[4][3];
  from_565(first, palette[0]);
  from_565(last, palette[1]);
  for (int c = 0; c < 3; c++) {
    palette[2][c] = (2 * palette[0][c] + palette[1][c]) / 3;
    palette[3][c] = (2 * palette[1][c] + palette[0][c]) / 3;
  }
  uint32_t choices = 0;
  for (int k = 0; k < 16; k++) {
    int least = INT_MAX;
    uint32_t nearest = 0;
    for (int entry = 0; entry < 4; entry++) {
      int distance = 0;
      for (int c = 0; c < 3; c++) {
        int difference = colours[k][c] - palette[entry][c];
        distance += difference * difference;
      }
      if (distance < least) {
        least = distance;
        nearest = entry;
      }
    }
    choices |= nearest << 2 * k;
  }
  tiles[y * (width / 4) + x] = {{first, last}, choices};
}

struct Movement {
  int16_t dx, dy;
  uint32_t cost;
};

KERNEL motion_search(const uint8_t *R current, const uint8_t *R previous,
                     int width, int height, unsigned penalty,
                     Movement *R movements) {
  constexpr int MACROBLOCK = 16, REACH = 8, SPAN = 2 * REACH;
  constexpr int WINDOW = MACROBLOCK + SPAN, WARPS = SPAN * SPAN / 32;
  __shared__ uint8_t target[MACROBLOCK * MACROBLOCK], around[WINDOW * WINDOW];
  __shared__ unsigned bests[WARPS];
  int t = threadIdx.x, index = blockIdx.y, across = width / MACROBLOCK;
  int left = index % across * MACROBLOCK, top = index / across * MACROBLOCK;
  target[t] = current[(top + t / MACROBLOCK) * width + left + t % MACROBLOCK];
  for (int k = t; k < WINDOW * WINDOW; k += blockDim.x) {
    int x = min(max(left + k % WINDOW - REACH, 0), width - 1);
    int y = min(max(top + k / WINDOW - REACH, 0), height - 1);
    around[k] = previous[y * width + x];
  }
  __syncthreads();

  int x = t % SPAN, y = t / SPAN;
  unsigned cost = penalty * (abs(x - REACH) + abs(y - REACH));
  for (int row = 0; row < MACROBLOCK; row++)
    for (int column = 0; column < MACROBLOCK; column++)
      cost += abs(target[row * MACROBLOCK + column] -
                  around[(y + row) * WINDOW + x + column]);
  unsigned best = __reduce_min_sync(ALL, cost << 8 | t);
  if (t % 32 == 0)
    bests[t / 32] = best;
  __syncthreads();
  if (t == 0) {
    for (int warp = 1; warp < WARPS; warp++)
      best = min(best, bests[warp]);
    int winner = best & 255;
    movements[index] = {int16_t(winner % SPAN - REACH),
                        int16_t(winner / SPAN - REACH), best >> 8};
  }
}
