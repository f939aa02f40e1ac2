// Photographs and video.

constexpr int PATCH = 1;

// Denoising by a mean weighted by how alike patches are.
KERNEL nonlocal_means(const float *R noisy, int search, float sharpness,
                      float *R denoised, int width, int height) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x >= width || y >= height)
    return;
  auto clamped = [=](int u, int v) {
    return noisy[min(max(v, 0), height - 1) * width +
                 min(max(u, 0), width - 1)];
  };
  float total = 0, weights = 0;
  for (int v = y - search; v <= y + search; v++)
    for (int u = x - search; u <= x + search; u++) {
      float distance = 0;
      for (int dy = -PATCH; dy <= PATCH; dy++)
        for (int dx = -PATCH; dx <= PATCH; dx++) {
          float difference = clamped(x + dx, y + dy) - clamped(u + dx, v + dy);
          distance += difference * difference;
        }
      float weight = expf(-sharpness * distance);
      total += weight * clamped(u, v);
      weights += weight;
    }
  denoised[y * width + x] = total / weights;
}

constexpr int WINDOW = 2;

// Dense Lucas-Kanade flow between two frames.
KERNEL optical_flow(const uint8_t *R before, const uint8_t *R after,
                    float2 *R flow, int width, int height) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x >= width || y >= height)
    return;
  constexpr int MARGIN = WINDOW + 1;
  float2 motion = {0, 0};
  if (x >= MARGIN && x < width - MARGIN && y >= MARGIN && y < height - MARGIN) {
    int xx = 0, xy = 0, yy = 0, xt = 0, yt = 0;
    for (int dy = -WINDOW; dy <= WINDOW; dy++)
      for (int dx = -WINDOW; dx <= WINDOW; dx++) {
        int i = (y + dy) * width + x + dx;
        int across = before[i + 1] - before[i - 1];
        int down = before[i + width] - before[i - width];
        int change = after[i] - before[i];
        xx += across * across;
        xy += across * down;
        yy += down * down;
        xt += across * change;
        yt += down * change;
      }
    int64_t determinant = (int64_t)xx * yy - (int64_t)xy * xy;
    if (determinant > 0) {
      float scale = 2.0f / determinant;
      motion = {((int64_t)xy * yt - (int64_t)yy * xt) * scale,
                ((int64_t)xy * xt - (int64_t)xx * yt) * scale};
    }
  }
  flow[y * width + x] = motion;
}

enum class Blend { Normal, Multiply, Screen, Overlay, Difference };

struct Layer {
  int left, top, width, height, start;
  unsigned opacity;
  Blend blend;
};

DEVICE unsigned times(unsigned a, unsigned b) { return (a * b + 127) / 255; }

DEVICE unsigned apply(Blend blend, unsigned below, unsigned above) {
  switch (blend) {
  case Blend::Multiply:
    return times(below, above);
  case Blend::Screen:
    return 255 - times(255 - below, 255 - above);
  case Blend::Overlay:
    return below < 128 ? times(2 * below, above)
                       : 255 - times(2 * (255 - below), 255 - above);
  case Blend::Difference:
    return abs((int)below - (int)above);
  default:
    return above;
  }
}

// A stack of layers, flattened onto white.
KERNEL flatten_layers(const Layer *R layers, int count, const uchar4 *R atlas,
                      uchar4 *R canvas, int width, int height) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x >= width || y >= height)
    return;
  unsigned colour[3] = {255, 255, 255};
  for (int k = 0; k < count; k++) {
    const Layer &layer = layers[k];
    int u = x - layer.left, v = y - layer.top;
    if (u < 0 || v < 0 || u >= layer.width || v >= layer.height)
      continue;
    uchar4 texel = atlas[layer.start + v * layer.width + u];
    unsigned paint[3] = {texel.x, texel.y, texel.z};
    unsigned cover = times(texel.w, layer.opacity);
#pragma unroll
    for (int c = 0; c < 3; c++) {
      unsigned blended = apply(layer.blend, colour[c], paint[c]);
      colour[c] = (blended * cover + colour[c] * (255 - cover) + 127) / 255;
    }
  }
  canvas[y * width + x] = make_uchar4(colour[0], colour[1], colour[2], 255);
}

constexpr int LEVELS = 256, TILE = 64;

DEVICE unsigned block_scan(unsigned v) {
  __shared__ unsigned totals[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (int delta = 1; delta < 32; delta *= 2) {
    unsigned earlier = __shfl_up_sync(ALL, v, delta);
    if (lane >= delta)
      v += earlier;
  }
  if (lane == 31)
    totals[warp] = v;
  __syncthreads();
  return v + warp_sum(lane < warp ? totals[lane] : 0);
}

// The tone curves of contrast-limited equalization.
KERNEL tone_curves(const uint8_t *R image, int width, unsigned limit,
                   uint8_t *R curves) {
  __shared__ unsigned counts[LEVELS];
  int tile = blockIdx.y, level = threadIdx.x, across = width / TILE;
  int corner = tile / across * TILE * width + tile % across * TILE;
  counts[level] = 0;
  __syncthreads();
  for (int k = level; k < TILE * TILE; k += LEVELS)
    atomicAdd(&counts[image[corner + k / TILE * width + k % TILE]], 1u);
  __syncthreads();
  unsigned count = counts[level], kept = min(count, limit);
  unsigned excess = block_sum(count - kept);
  unsigned below = block_scan(kept + excess / LEVELS);
  curves[tile * LEVELS + level] = below * 255 / (TILE * TILE);
}
